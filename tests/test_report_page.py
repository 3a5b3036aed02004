"""The HTML report, in a real browser."""

import pytest

HOSTILE = "<script>document.title='x'</script><img src=x onerror=document.title='x'>"


@pytest.fixture
def page(browser, tmp_path):
    page = browser.new_page()
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    assert (requests, errors) == ([(tmp_path / "r.html").as_uri()], [])


def visible(page, selector):
    return page.locator(f"article:not([hidden]) {selector}").all_text_contents()


def test_a_reviewer_sees_problems_first_and_can_filter(xinda, tmp_path, page):
    (tmp_path / "terms.tsv").write_text("port\t端口\ntoken\t词元\n", "utf-8")
    pairs = f"Export the port.\t导出端口。\nSay {HOSTILE}\t说 {HOSTILE}\nA token\t一个令牌\n"
    (tmp_path / "a.tsv").write_text(pairs, "utf-8")
    xinda("check", "a.tsv", "-g", "terms.tsv", "--report", "r.html")
    page.goto((tmp_path / "r.html").as_uri())

    assert visible(page, ".source") == ["A token", "Export the port.", f"Say {HOSTILE}"]
    assert page.title() == "Xinda report"
    assert (visible(page, "mark.placed"), visible(page, "mark.missing")) == (
        ["port", "端口"],
        ["token"],
    )
    assert page.locator("aside td").all_text_contents() == [
        "token",
        "词元",
        "0 of 1",
        "port",
        "端口",
        "1 of 1",
    ]
    source, target = (page.locator(side).first.bounding_box() for side in (".source", ".target"))
    assert source["y"] == target["y"] and source["x"] < target["x"]

    page.fill("#search", "导出")
    assert visible(page, ".source") == ["Export the port."]
    page.fill("#search", "")
    page.select_option("#kind", "term")
    assert visible(page, ".source") == ["A token"]
    page.select_option("#kind", "")
    page.get_by_role("button", name="port").click()
    assert visible(page, ".source") == ["Export the port."]
    assert page.text_content("#shown") == "1 of 3 shown"


def test_the_least_confident_segments_come_first(xinda, tmp_path, page):
    xinda(
        "translate",
        "--report",
        "r.html",
        stdin="Open the file.\nBrillig toves gyre oddly.\nThanks\n",
    )
    page.goto((tmp_path / "r.html").as_uri())
    places = page.locator("article:not(.failing) .place").all_text_contents()
    confidences = [int(place.split()[-1].rstrip("%")) for place in places]
    assert len(set(confidences)) > 1 and confidences == sorted(confidences)
