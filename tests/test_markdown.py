from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from hatesieve.evaluation.reports.markdown import markdown_sections
from hatesieve.evaluation.reports.page import Section

# The long word forces a line break, so that each of the others can start a line.
WORDS = ["+", "-", "--", "===", "1.", "2)", "3.5", "~~~", "#", ">", "*a*", "<b>", "a_b", "x" * 100]


@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=8))
def test_a_wrapped_note_stays_one_paragraph_of_its_own_words(words):
    written = markdown_sections([Section("Title", " ".join(words), [], [])])
    opening, text, _ = MarkdownIt().parse(written)[3:]
    assert opening.type == "paragraph_open"
    assert " ".join(part.content for part in text.children).split() == words
