"""The server's page, in a real browser."""

import pytest
from playwright.sync_api import expect

from xinda import Glossary

from conftest import STORED_MODEL
from serving import serve

HOSTILE = "<img src=x onerror=document.title='x'>"

expect.set_options(timeout=30_000)


@pytest.fixture
def page(browser):
    page = browser.new_page(locale="en-GB")
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url.removeprefix("blob:")))
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    assert all(url.startswith(page.url) for url in requests) and not errors


def add_term(page, source, target):
    page.get_by_placeholder("English term").focus()
    for text, key in ((source, "Tab"), (target, "Enter")):
        page.keyboard.type(text)
        page.keyboard.press(key)


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("button", name=name, exact=True).click()
    return started.value


def test_type_add_a_term_and_translate_a_file(page, server):
    page.goto(server.url)
    page.keyboard.type("Delete the token.")
    expect(page.locator("#chinese")).to_contain_text("删除")

    add_term(page, "token", "符节")
    expect(page.locator("mark")).to_have_text(["token", "符节"])
    expect(page.locator("#findings")).to_have_text("✓ 1 of 1 term in place")
    page.locator("#terms input").nth(1).fill(f"词元{HOSTILE}")
    page.keyboard.press("Tab")
    expect(page.locator("#chinese mark")).to_have_text(f"词元{HOSTILE}")
    page.reload()
    page.locator("#terms input").nth(1).fill("词元")
    page.keyboard.press("Enter")
    page.locator("#english").fill("Delete the token.")
    page.locator("#script").select_option("zh-TW")
    expect(page.locator("#chinese")).to_contain_text("刪除")
    expect(page.locator("#chinese mark")).to_have_text("词元")

    file = {"name": "guide.md", "mimeType": "text/markdown", "buffer": b"# The token\n"}
    page.locator("#file").set_input_files(file)
    result = download(page, "Download")
    assert result.suggested_filename == "guide.zh-TW.md"
    assert result.path().read_text("utf-8").startswith("# ") and "词元" in result.path().read_text(
        "utf-8"
    )
    assert "1 of 1 terms in place" in download(page, "Report").path().read_text("utf-8")
    assert page.title() == "Xinda 信达"


def test_a_glossary_is_imported_edited_and_exported_with_its_rules(page, server, tmp_path):
    rows = "source,target,status\nport,端口,\nport,港口,forbidden\nnode,节点,\n"
    (tmp_path / "in.csv").write_text(rows, "gb18030")
    page.goto(server.url)
    page.once("dialog", lambda dialog: dialog.accept(HOSTILE))
    held = []
    page.route("**/page/glossaries", lambda route: held.append(route), times=1)
    with page.expect_request("**/page/glossaries"):
        page.get_by_role("button", name="New").click()
    page.locator("#import-file").set_input_files(tmp_path / "in.csv")  # before the server answers
    held[0].continue_()
    expect(page.locator("#glossary-note")).to_have_text("Imported 2 terms")
    expect(page.locator("#glossaries option:checked")).to_contain_text(HOSTILE)
    page.get_by_role("button", name="Remove node").click()
    expect(page.locator("#terms tbody tr")).to_have_count(1)
    page.locator("#terms input").nth(1).fill("端口｜埠")
    download(page, "Export").save_as(tmp_path / "out.xlsx")
    assert [entry[:3] for entry in Glossary(tmp_path / "out.xlsx")] == [
        ("port", ("端口", "埠"), ("港口",))
    ]

    add_term(page, "port", "口")
    expect(page.locator("#glossary-note")).to_contain_text("in the glossary already")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete").click()
    expect(page.locator("#glossaries")).not_to_contain_text(HOSTILE)


def test_a_row_stays_with_its_term_and_its_glossary(page, server):
    new = {"name": "x", "source_lang": "en", "target_lang": "zh", "entries": "port\t端口"}
    first, second = (server.post("/v2/glossaries", json=new).json()["glossary_id"] for _ in "12")
    page.goto(server.url)
    page.locator("#glossaries").select_option(first)
    page.locator("#terms input").first.fill("port（TCP）")
    page.keyboard.press("Tab")
    held = []
    page.route(f"**/{second}", lambda route: held.append(route))
    with page.expect_request(f"**/{second}"):
        page.locator("#glossaries").select_option(second)
    page.get_by_role("button", name="Remove port").click()
    held[0].continue_()
    expect(page.locator("#glossary-note")).to_contain_text("Removed port(TCP)")
    assert [server.get(f"/v2/glossaries/{id}").json()["entry_count"] for id in (first, second)] == [
        0,
        1,
    ]


def test_the_page_asks_for_a_key_speaks_chinese_and_fits_a_phone(page, tmp_path):
    with serve(tmp_path, "--api-key", "secret", "-m", STORED_MODEL) as server:
        page.set_viewport_size({"width": 360, "height": 700})
        page.goto(server.url)
        page.get_by_role("button", name="中文").click()
        page.get_by_label("此服务器需要 API 密钥").fill("secret")
        page.keyboard.press("Enter")
        page.get_by_label("英文", exact=True).fill("Open the old file.\nOpen 15 new pages.")
        expect(page.locator("#chinese")).to_contain_text("打开旧的文件。")
        expect(page.locator("#findings")).to_contain_text("第 2 行 · 数字")
        page.reload()
        page.get_by_label("英文", exact=True).fill("Open the old file.")
        expect(page.locator("#chinese")).to_have_text("打开旧的文件。")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
