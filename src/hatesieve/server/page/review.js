// Reviews a file. Corrections live in the browser, by the file's digest, so a reload keeps them.
import { ask, byId, element, labelTag, latest, markedText, reported, request } from "./common.js";
import { named, say } from "./words.js";

const PAGE = 50;
let model, chosenFile, status;
let view = JSON.parse(sessionStorage.getItem("review"));

const address = (rest = "") => `v1/files/${view.id}${rest}`;
const corrections = () => JSON.parse(localStorage.getItem(status.digest)) ?? {};
const option = (value, name) => element("option", { value }, name ? say(name) : named(value));

function setView(next) {
  view = next;
  sessionStorage.setItem("review", JSON.stringify(view));
}

async function correct(row, label) {
  localStorage.setItem(status.digest, JSON.stringify({ ...corrections(), [row.row]: label || undefined }));
  if (label && model.feedback && row.whole) await ask("v1/feedback", { json: { text: row.text, label } });
}

function rowItem(row, corrected) {
  const choice = element("select", { ariaLabel: `${say("correct")}, ${say("row")} ${row.row}` });
  choice.append(option("", "correct"), ...model.labels.map((label) => option(label)));
  choice.value = corrected[row.row] ?? "";
  choice.onchange = reported(() => correct(row, choice.value));
  const facts = [`${say("row")} ${row.row}`, `${named(model.positive)} ${row.score.toFixed(2)}`, ...row.targets.map(named)];
  const heading = [labelTag(row.label), element("span", { className: "quiet" }, facts.join(" · ")), choice];
  return element("li", {}, element("div", { className: "controls" }, ...heading), markedText(row.text, row.spans));
}

function showRows({ counts, total, rows }) {
  if (!view) return;
  const labels = [...new Set([...model.labels, "unknown", "error"])].filter((label) => counts[label] || label === view.label);
  const tallies = labels.flatMap((label) => [" · ", labelTag(label), ` ${(counts[label] ?? 0).toLocaleString()}`]);
  byId("counts").replaceChildren(element("bdi", {}, `${status.name} (${status.column})`), ...tallies);
  byId("filter").replaceChildren(option("", "all"), ...labels.map((label) => option(label)));
  byId("filter").value = view.label;
  byId("threshold").value = view.threshold ?? model.thresholds.en[model.positive] ?? 0.5;
  byId("threshold-value").value = view.threshold?.toFixed(2) ?? say("modelDefault");
  const corrected = corrections();
  byId("rows").replaceChildren(...rows.map((row) => rowItem(row, corrected)));
  const range = `${Math.min(view.start + 1, total)}–${view.start + rows.length} / ${total.toLocaleString()}`;
  byId("position").replaceChildren(element("bdi", { dir: "ltr" }, range));
  byId("previous").disabled = !view.start;
  byId("next").disabled = view.start + PAGE >= total;
  byId("review").hidden = false;
}

const loadRows = latest(() => {
  const { threshold, label, start } = view;
  return ask(address(`/rows?${new URLSearchParams({ label, start, count: PAGE, ...(threshold && { threshold }) })}`));
}, showRows);

export const redrawReview = async () => view && status?.state === "done" && loadRows();

function change(changes) {
  setView({ ...view, start: 0, ...changes });
  return loadRows();
}

async function follow() {
  const { id } = view;
  byId("scanning").hidden = false;
  try {
    do {
      status = await ask(address());
      byId("progress").value = status.fraction;
      byId("scanned").textContent = `${say("rows")}: ${status.rows.toLocaleString()}`;
      if (status.state === "scanning") await new Promise((resume) => setTimeout(resume, 300));
      if (view?.id !== id) return;
    } while (status.state === "scanning");
  } catch (error) {
    if (error.status === 404) setView(null);
    throw error;
  } finally {
    byId("scanning").hidden = Boolean(!view || view.id === id);
  }
  if (status.state === "done") return loadRows();
  byId("reading").hidden = false;
  await closeFile();
  throw new Error(status.message);
}

async function closeFile() {
  const closing = view && request(address(), { method: "DELETE" });
  setView(null);
  byId("review").hidden = true;
  await closing;
}

async function upload(file, { column = "", sheet = "" } = {}) {
  if (!file) return;
  chosenFile = file;
  if (file.size > model.limits.upload_bytes) throw new Error(say("tooLarge"));
  await closeFile();
  byId("reading").hidden = true;
  const query = new URLSearchParams({ name: file.name, column, sheet });
  const { id } = await ask(`v1/files?${query}`, { method: "POST", body: file });
  setView({ id, threshold: null, label: "", start: 0 });
  await follow();
}

async function download() {
  const format = byId("format").value;
  const reply = await request(address("/download"), { json: { format, threshold: view.threshold, corrections: corrections() } });
  const href = URL.createObjectURL(await reply.blob());
  element("a", { href, download: `${status.name.replace(/\.[^.]*$/, "")}-reviewed.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function turn(rows) {
  await change({ start: view.start + rows });
  byId("counts").scrollIntoView();
  byId("rows").querySelector("select")?.focus({ preventScroll: true });
}

export async function startReview(description) {
  model = description;
  byId("file").onclick = () => (byId("file").value = ""); // So that the same file can be chosen again.
  byId("file").onchange = reported(() => upload(byId("file").files[0]));
  document.ondragover = document.ondragleave = document.ondrop = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").classList.toggle("over", event.type === "dragover");
    if (event.type === "drop") reported(() => upload(event.dataTransfer.files[0]))();
  };
  byId("reading").onsubmit = reported((event) => {
    event.preventDefault();
    return upload(chosenFile, { column: byId("column").value, sheet: byId("sheet").value });
  });
  byId("threshold").onchange = reported(() => change({ threshold: byId("threshold").valueAsNumber }));
  byId("threshold").oninput = () => (byId("threshold-value").value = byId("threshold").valueAsNumber.toFixed(2));
  byId("filter").onchange = reported(() => change({ label: byId("filter").value }));
  byId("previous").onclick = reported(() => turn(-PAGE));
  byId("next").onclick = reported(() => turn(PAGE));
  byId("download").onclick = reported(download);
  byId("close").onclick = reported(closeFile);
  if (view) await follow();
}
