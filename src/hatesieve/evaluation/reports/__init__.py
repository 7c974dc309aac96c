"""Reports for people: one offline page each."""

import os
import re
from importlib.resources import files
from pathlib import Path
from typing import Any

from hatesieve.evaluation.reports.audit import audit_page
from hatesieve.evaluation.reports.evaluation import evaluation_page
from hatesieve.evaluation.reports.page import Page
from hatesieve.evaluation.reports.profile import profile_page
from hatesieve.evaluation.reports.training import training_page
from hatesieve.extras import require_extra
from hatesieve.scanning.output import whole_file

_PAGES = {
    "evaluation": evaluation_page,
    "audit": audit_page,
    "profile": profile_page,
    "training": training_page,
}


def page_for(result: dict[str, Any]) -> Page:
    return _PAGES[result["kind"]](result)


def _direction(text: str) -> str:
    """By most of the words: a browser would go by the first, which is often a mention or a link."""
    words = re.sub(r"(?:https?:|@)\S+|\b(?:RT|URL)\b", "", text)
    return (
        "rtl"
        if len(re.findall("[\u0590-\u08ff]", words)) > len(re.findall("[A-Za-z]", words))
        else "ltr"
    )


def write_page(page: Page, path: str | os.PathLike[str]) -> None:
    require_extra("report", "An HTML report")
    from jinja2 import Environment

    from hatesieve.evaluation.reports.plots import svg

    source = (files(__package__) / "page.html").read_text("utf-8")
    template = Environment(autoescape=True, trim_blocks=True).from_string(source)
    html = template.render(page=page, svg=svg, direction=_direction)
    with whole_file(Path(path)) as file:
        file.write(html.encode(errors="replace"))


def write_report(result: dict[str, Any], path: str | os.PathLike[str]) -> None:
    """Write what `evaluate`, `audit` or `profile` returned as an HTML page."""
    write_page(page_for(result), path)
