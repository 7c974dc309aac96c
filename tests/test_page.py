import shutil

import pytest
from conftest import HATE, KIND, RUDE, csv_rows, write_csv
from serving import serving
from xlsxwriter import Workbook

pytest.importorskip("fastapi")
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

MARKUP = "<img src=x onerror=alert(1)>"
# The browser may reach this machine, and nothing else.
FLAGS = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


@pytest.fixture(scope="module")
def server():
    with serving("--mode", "fast") as running:
        yield running


@pytest.fixture
def page(browser, server):
    with browser.new_context(
        viewport={"width": 360, "height": 740}, color_scheme="dark"
    ) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: server.address in sent.url or faults.append(sent.url))
        page.goto(server.address, wait_until="networkidle")
        yield page
        assert faults == []
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_typing_shows_the_verdict_as_text_in_either_language(page):
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.insert_text(f"😀 {MARKUP} is here. {HATE}")
    expect(page.locator("#verdict mark")).to_have_text(HATE)
    expect(page.locator("#verdict")).to_contain_text(MARKUP)
    expect(page.locator("#verdict img")).to_have_count(0)
    page.get_by_role("button", name="العربية").click()
    expect(page.locator("#verdict .label")).to_have_text("كراهية")
    expect(page.locator("html")).to_have_attribute("dir", "rtl")


def test_a_large_workbook_is_reviewed_corrected_and_downloaded(page, tmp_path):
    with Workbook(tmp_path / "in.xlsx", {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "text"])
        for row in range(1, 50_001):
            sheet.write_row(row, 0, [f"{row:06}", {40_000: HATE, 7: RUDE}.get(row, KIND)])
    page.set_input_files("#file", tmp_path / "in.xlsx")
    first = page.locator("#rows li").first
    expect(first).to_contain_text("Row 40000", timeout=120_000)
    first.locator("select").select_option("clean")
    page.reload()
    expect(first.locator("select")).to_have_value("clean")
    page.locator("#threshold").press("End")
    expect(page.locator("#counts")).to_contain_text("offensive 2")
    page.select_option("#format", "csv")
    with page.expect_download() as download:
        page.click("#download")
    rows = csv_rows(download.value.path())
    assert len(rows) == 50_000
    assert [rows[39_999][name] for name in ("id", "label", "corrected_label")] == [
        "040000",
        "offensive",
        "clean",
    ]


def test_an_unclear_column_can_be_named(page, tmp_path):
    page.set_input_files(
        "#file", write_csv(tmp_path / "in.csv", [["title", "answer"], [KIND, HATE]])
    )
    expect(page.locator("#problem")).to_contain_text("'title', 'answer'")
    page.fill("#column", "answer")
    page.press("#column", "Enter")
    expect(page.locator("#rows mark")).to_have_text(HATE)
