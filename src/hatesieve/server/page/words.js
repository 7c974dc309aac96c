// The page's words, in English and Arabic.

const WORDS = {
  otherLanguage: ["العربية", "English"],
  lead: [
    "Finds hate speech in English and Arabic. A flag is a reason for a person to look.",
    "يكشف خطاب الكراهية بالعربية والإنجليزية. التنبيه سبب لأن يراجع النصَّ إنسان.",
  ],
  key: ["API key", "مفتاح الواجهة"],
  useKey: ["Use", "استخدام"],
  checkText: ["Check a text", "افحص نصًا"],
  reviewFile: ["Review a file", "راجع ملفًا"],
  drop: ["Drop a spreadsheet, CSV, JSON or text file here, or", "أسقط هنا جدولًا أو ملف CSV أو JSON أو ملفًا نصيًا، أو"],
  column: ["Text column", "عمود النص"],
  sheet: ["Sheet", "الورقة"],
  again: ["Try again", "أعد المحاولة"],
  threshold: ["Threshold", "العتبة"],
  modelDefault: ["the model's", "الافتراضية"],
  show: ["Show", "اعرض"],
  all: ["all", "الكل"],
  format: ["Format", "الصيغة"],
  download: ["Download", "تنزيل"],
  close: ["Close file", "أغلق الملف"],
  previous: ["Previous", "السابق"],
  next: ["Next", "التالي"],
  row: ["Row", "الصف"],
  rows: ["Rows", "الصفوف"],
  correct: ["Correct the label", "صحّح التصنيف"],
  unreachable: ["The server cannot be reached.", "تعذّر الوصول إلى الخادم."],
  tooLarge: ["The file is over 50 MB. Use hatesieve scan.", "حجم الملف أكبر من 50 ميغابايت. استخدم hatesieve scan."],
};

// Labels, scores and targets.
const NAMES = {
  hate: ["hate", "كراهية"],
  offensive: ["offensive", "مسيء"],
  clean: ["clean", "سليم"],
  unknown: ["unknown language", "لغة غير معروفة"],
  error: ["not scored", "لم يُقيَّم"],
  insult: ["insult", "إهانة"],
  threat: ["threat", "تهديد"],
  profanity: ["profanity", "بذاءة"],
  severe: ["severe", "شديد"],
  ethnicity: ["ethnicity", "العرق أو الأصل"],
  religion: ["religion", "الدين"],
  gender: ["gender", "الجنس"],
  sexuality: ["sexuality", "الميل الجنسي"],
  disability: ["disability", "الإعاقة"],
  age: ["age", "العمر"],
  other: ["other", "أخرى"],
};

let language = localStorage.getItem("language") ?? (navigator.language.startsWith("ar") ? "ar" : "en");

export const say = (word) => WORDS[word][Number(language === "ar")];
// A user's own model has labels that we have no words for.
export const named = (name) => (Object.hasOwn(NAMES, name) ? NAMES[name][Number(language === "ar")] : name);

export function showWords({ other = false } = {}) {
  if (other) {
    language = language === "ar" ? "en" : "ar";
    localStorage.setItem("language", language);
  }
  Object.assign(document.documentElement, { lang: language, dir: language === "ar" ? "rtl" : "ltr" });
  for (const node of document.querySelectorAll("[data-say]")) node.textContent = say(node.dataset.say);
}
