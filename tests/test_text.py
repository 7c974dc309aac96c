import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hatesieve.text.language import LANGUAGES, identify
from hatesieve.text.overlap import content_hashes
from hatesieve.text.steps import NORMALISATION, STEPS, Preparer
from hatesieve.text.windows import split_sentences

prepare, normalise = Preparer(), Preparer(NORMALISATION)
FRAGMENTS = [
    *'aeisvrmntou01345@$!|.-_*/ \n\0\u200d\u0301\u0654аеоاويءٮ7ـ😀<>[]&#"',
    *["the ", "vermin", "v e r ", "i.s", "<b>", "[quote]", "&amp;", "http://x", ". ", "people"],
]
any_text = st.one_of(
    st.text(st.characters()), st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join)
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<p>One &amp; <b>tw</b>o</p><p>three</p>", "one & two three"),
        ("&amp;lt;3 &#x41;", "<3 a"),
        ("<these words are no tag> [nor these]", "<these words are no tag> [nor these]"),
        ("<i think so>", "<i think so>"),
        ('<img src="x.png" alt="a caption">', "a caption"),
        ('[quote="bob, post:1"]Hi.[/quote] Yes', '"hi." yes'),
        ("**bold** _thin_ ~~gone~~ [words](https://example.org)", "bold thin gone words"),
        ("> quoted\nreply", '"quoted" reply'),
        ("f**k this s**t", "f**k this s**t"),
        ("RT @bob_12: see https://example.org/a?b=1 #BuildIt", "see build it"),
        ("@neighbours @re late", "neighbours are late"),
        ("ＦＵＬＬ 𝐛𝐨𝐥𝐝 ꜱᴍᴀʟʟ", "full bold small"),
        ("أَنْتَ إلى مدرسةٍ", "انت الي مدرسه"),
        ("جـــمـــيـــل ٢٠", "جميل 20"),
        ("nooooooo 1000000", "nooo 1000000"),
    ],
)
def test_markup_links_and_letters(text, expected):
    assert prepare([text]) == [expected]


@pytest.mark.parametrize(
    ("disguised", "plain"),
    [
        ("th3y ar3 v3rm1n", "they are vermin"),
        ("an !d!ot and a lo$er", "an idiot and a loser"),
        ("they are v e r m i n", "they are vermin"),
        ("t h e y a r e v e r m i n", "they are vermin"),
        ("they a.r.e v-e-r-m-i-n", "they are vermin"),
        ("v 3 r m 1 n", "vermin"),
        ("thеy аrе vеrmіn", "they are vermin"),
        ("v\u200der\u0336mín", "vermin"),
        ("theyareallvermin", "they are all vermin"),
        ("انت غ ب ي", "انت غبي"),
        ("انت 7مار", "انت حمار"),
        ("ٮلڡرٮوں", "تلفزيون"),
    ],
)
def test_disguises_are_undone(disguised, plain):
    assert prepare([disguised]) == [plain]


@pytest.mark.parametrize(
    "text",
    [
        "a b2b deal on mp3 players for the ps4",
        "made in the u.s.a. at 5 p.m.",
        "i am a doctor",
        "it costs $5, or 4.50 in the 1st week of the 50s",
        "🇺🇸 🇪🇬",
        "сор и роса на траве",
        "ma3ak 7abibi, ra7 3al beit",
        "an m3 on the a4",
        "1 2 3 4 go",
        "unimaginably counterproductive",
        "write to me@example.org!",
    ],
)
def test_honest_text_is_left_alone(text):
    assert prepare([text]) == [text]


def test_emoji_are_named_without_the_writers_skin_tone():
    assert Preparer(["emoji", "squeeze"])(["a 🐀🐀 👍🏿"]) == ["a rat thumbs up"]


def test_allowed_phrases_go_in_any_spelling_but_only_as_whole_words():
    allowing = Preparer(allow=["Sea Dogs"])
    assert allowing(["The SEA  dogs won", "sea dogsled"]) == ["the won", "sea dogsled"]


@settings(max_examples=1500)
@given(any_text)
def test_normalising_is_idempotent(text):
    once = normalise([text])
    assert normalise(once) == once


@given(st.lists(any_text, max_size=6))
def test_a_text_is_prepared_alike_alone_and_in_a_batch(texts):
    together = prepare(texts)
    assert together == [prepare([text])[0] for text in texts]
    assert identify(together)[1].tolist() == [identify([text])[1][0] for text in together]


@given(st.lists(any_text, max_size=12).map(" ".join))
def test_sentences_are_ordered_slices_and_windows_cover_them(text):
    (sentences,) = split_sentences([text], prepare, 30)
    offsets = [offset for bounds in sentences.ranges for offset in bounds]
    assert offsets == sorted(offsets)
    assert all(0 <= start < end <= len(text) for start, end in sentences.ranges)
    assert sentences.prepared == prepare([text[start:end] for start, end in sentences.ranges])
    covered = {at for first, end in sentences.windows(30) for at in range(first, end)}
    assert covered == set(range(len(sentences.ranges)))


@given(st.text("ab c.!\n\"'(؟", max_size=300))
def test_no_letter_falls_between_sentences(text):
    (sentences,) = split_sentences([text], Preparer(["fold", "squeeze"]), 30)
    assert "".join("".join(text[a:b] for a, b in sentences.ranges).split()) == "".join(text.split())


def test_windows_overlap_by_a_sentence():
    (sentences,) = split_sentences(["One goes. Two goes. Six goes. Ten goes."], prepare, 20)
    assert sentences.windows(20) == [(0, 2), (1, 3), (2, 4)]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("yo pizza", "en"),
        ("grate pizzza amico", "en"),
        ("lmao bruh thats cray fr fr", "en"),
        ("¯\\_(ツ)_/¯", "en"),
        ("ازيك عامل ايه النهارده", "ar"),
        ("شلونك شخبارك اليوم", "ar"),
        ("Hola, ¿cómo estás?", "other"),
        ("Je ne sais pas pourquoi il est parti.", "other"),
        ("Das ist ein sehr schöner Garten.", "other"),
        ("Сегодня хорошая погода.", "other"),
        ("امروز هوا خیلی خوب است", "other"),
        ("今天天气很好", "other"),
        ("enta 7mar ya kalb", "other"),
    ],
)
def test_language(text, language):
    assert LANGUAGES[identify(prepare([text]))[1][0]] == language


def test_content_hashes_ignore_presentation_and_never_change():
    same = content_hashes(["Hello, World!", "@user hello world https://example.org"])
    assert same.tolist() == [6801638793323236970] * 2


@pytest.mark.parametrize(
    ("step", "text", "expected"),
    [
        ("spelling", "thsoe neigbours are wonderfful", "those neighbours are wonderful"),
        ("spelling", "i likethem, don't you? xqzjv mp3", "i like them, don't you? xqzjv mp3"),
        ("ideographs", "a猫狗", "a 猫  狗 "),
        ("mentions", "hi @a_b!", "hi !"),
        ("contractions", "it's tom's, i can't and won't", "it is tom's, i can not and will not"),
        ("english_content_words", "the 2 cats, a x dog", " cats   dog"),
        ("arabic_letters", "جمييييل 12 ok!", "جميل "),
        ("placeholders", "a.b@c.org https://www.youtube.com/x my-cv.pdf", "email youtube file.pdf"),
        ("placeholders", "call +1 555-123-4567 or 12345678 in 1999", "call phone or id in 1999"),
    ],
)
def test_further_steps(step, text, expected):
    assert Preparer([step])([text]) == [expected]


@given(st.lists(any_text, min_size=1, max_size=4), st.sampled_from(list(STEPS)))
def test_no_step_reads_across_texts(texts, step):
    run = Preparer([step])
    assert run(texts) == [run([text])[0] for text in texts]
