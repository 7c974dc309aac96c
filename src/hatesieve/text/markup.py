"""Strip HTML, forum tags and Markdown, keeping every word that a reader would see.

Only known tag names count as markup: other words between brackets are text. Each pattern starts
with a literal, which lets the regular expression engine skip ahead quickly.
"""

import html
import re

_BLOCKS = (
    "article|aside|body|br|center|dd|div|dl|dt|figcaption|figure|footer|h[1-6]|head|header|hr|html|"
    "lf|li|link|list|main|meta|nav|ol|p|pre|script|section|style|table|tbody|td|th|thead|title|tr|ul"
)
_INLINES = (
    "a|abbr|b|big|cite|code|color|del|em|font|i|img|ins|mark|s|size|small|span|spoiler|strike|"
    "strong|sub|sup|u|url|user|number"
)
_NAME = rf"/?(?:(?P<quote>blockquote|quote|q)|(?P<block>{_BLOCKS})|{_INLINES})"
_VALUE = r"""(?:"[^"<\0]{0,2000}+"|'[^'<\0]{0,2000}+'|[^\s<>\[\]"'\0]{1,2000}+)"""
_ATTRIBUTES = rf"(?P<attributes>(?:(?:\s{{1,50}}+[\w:-]{{1,50}}+)?={_VALUE}){{0,30}}+)"
_TAGS = (
    re.compile(rf"<(?i:{_NAME}){_ATTRIBUTES}\s{{0,50}}+/?>"),
    re.compile(rf"\[(?i:{_NAME}){_ATTRIBUTES}\]"),
)
_CAPTION = re.compile(r"""\s(?:alt|title)=(?:"([^"]*)"|'([^']*)')""", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:amp;)*+(?:(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]{2,30});|(?<=;))")
_MARKDOWN = (
    (re.compile(r"\[([^\[\]\0]{0,300}+)\]\((?:https?:|/)[^\s()\0]{0,2000}+\)"), r"\1"),
    (re.compile(r"\*(?<![\w*]\*)\*{0,2}+([^\s*\0][^*\n\0]{0,300}+)\*{1,3}+(?!\w)"), r"\1"),
    (re.compile(r"_(?<!\w_)_?+([^\s_\0][^_\n\0]{0,300}+)__?+(?!\w)"), r"\1"),
    (re.compile(r"~~([^~\n\0]{1,300}+)~~"), r"\1"),
    (re.compile(r">(?<![^\n\0]>)>*+ ?([^\n\0]+)"), r'"\1"'),
)


def _visible_text(tag: re.Match[str]) -> str:
    if tag["quote"]:
        return '" ' if tag[0][1] == "/" else ' "'
    captions = " ".join(double or single for double, single in _CAPTION.findall(tag["attributes"]))
    if captions:
        return f" {captions} "
    return "\n" if tag["block"] else ""


def _unescape(entity: re.Match[str]) -> str:
    return html.unescape(f"&{entity[1]};") if entity[1] else "&"


def strip_markup(joined: str) -> str:
    for tag in _TAGS:
        joined = tag.sub(_visible_text, joined)
    joined = _ENTITY.sub(_unescape, joined)
    for pattern, replacement in _MARKDOWN:
        joined = pattern.sub(replacement, joined)
    return joined.replace("`", "'")


def blank_tags(text: str) -> str:
    """Turn tags that show nothing into white space of the same length, which keeps offsets."""

    def blank(tag: re.Match[str]) -> str:
        visible = _visible_text(tag)
        return tag[0] if visible.strip() else visible.ljust(len(tag[0]))

    for tag in _TAGS:
        text = tag.sub(blank, text)
    return text
