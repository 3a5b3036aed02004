"""A glossary gives the same entries however it was saved, or says what is wrong."""

import csv
import json
import zipfile

import pytest
from xlsxwriter import Workbook

from xinda import Glossary, XindaError
from xinda.formats.tables import MAX_TABLE_BYTES
from xinda.text.protect import find_spans

ENTRIES = {"server": ("伺服器",), "load, peak": ("峰值",), "Redwood Sync": ("",)}


def read(tmp_path, text, name="terms.csv", encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return {entry.source: entry.targets for entry in Glossary(tmp_path / name)}


@pytest.mark.parametrize("encoding", ["gbk", "big5", "utf-8-sig", "utf-16"])
def test_any_usual_encoding(tmp_path, encoding):
    text = '英文,中文\r\nserver,伺服器\r\n"load, peak",峰值\r\nRedwood Sync,\r\n'
    assert read(tmp_path, text, encoding=encoding) == ENTRIES


@pytest.mark.parametrize(
    "text",
    [
        "server\t伺服器\nload, peak\t峰值\nRedwood Sync",
        "English;Chinese\nserver;伺服器\nload, peak;峰值\nRedwood Sync;\n",
        "ID\tTerm (English)\tNote\tTranslation\n"
        "1\tserver\t备注\t伺服器\n2\tload, peak\t\t峰值\n3\tRedwood Sync",
        "1\tserver\t伺服器\ta note\n2\tload, peak\t峰值\tanother\n3\tRedwood Sync\t\tname",
        "公司术语表\nserver\t伺服器\nload, peak\t峰值\nRedwood Sync",
        "```\nｓｅｒｖｅｒ\t伺服器\nload, peak\t峰值\nRedwood Sync\n```",
        "sep=;\nserver;伺服器\nload, peak;峰值\nRedwood Sync;\n",
        "伺服器\tserver\n峰值\tload, peak\n\tRedwood Sync\n",
        'Our terms,\n\nzh-CN,en\n伺服器,server\n峰值,"load, peak"\n,Redwood Sync\n,\n',
        '# a comment\n server , 伺服器 ,,\r"load, peak", 峰值\rRedwood\xa0Sync,\r',
    ],
)
def test_any_usual_layout(tmp_path, text):
    assert read(tmp_path, text) == ENTRIES


def test_quotes_in_a_typed_tsv_file_are_text(tmp_path):
    assert read(tmp_path, '"smart" mode\t智能模式\n', "a.tsv") == {'"smart" mode': ("智能模式",)}


def test_a_first_entry_is_not_taken_for_a_header(tmp_path):
    assert read(tmp_path, "source,源\ntarget,目标\n") == {"source": ("源",), "target": ("目标",)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no entries"),
        ("server,服务器\n,节点\n", "line 2: the target '节点' has no source"),
        ("server 服务器\nnode 节点\n", "line 1: .* two columns"),
        ("server,服务器\nload, peak,峰值\n", "line 2: the Chinese is in the wrong column"),
        ("server,伺服器,forbidden\n", "line 1: column 3 says 'forbidden'"),
        ("server,服务器,伺服器\n", "columns 2 and 3 both hold Chinese; add a first row"),
        ("source,target,case_sensitive\nIT,信息技术,maybe", "line 2: case_sensitive is 'maybe'"),
        ('server,服务器\n"node,节点\n', "line 2: .*double quotes"),
    ],
)
def test_a_malformed_file_is_refused_with_its_line(tmp_path, text, message):
    with pytest.raises(XindaError, match=f"terms.csv.*{message}"):
        read(tmp_path, text)


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "huge.tsv").open("wb") as file:
        file.truncate(MAX_TABLE_BYTES + 1)
    with pytest.raises(XindaError, match="larger than the limit of 64 MB"):
        Glossary(tmp_path / "huge.tsv")


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("address (n.)", "地址", ("address", "地址")),
        ("Hard Disk Drive (HDD)", "硬盘（HDD）", ("Hard Disk Drive", "硬盘")),
        ("annotate", "标注，注明、标记（动词）", ("annotate", "标注", "注明", "标记")),
        ("bug", "故障/缺陷", ("bug", "故障", "缺陷")),
        ("I/O", "输入/输出", ("I/O", "输入/输出")),
        ("seam", "接缝：程序中的一些特殊的点，可以修改行为。", ("seam", "接缝")),
        ("comma", "逗号，“,”", ("comma", "逗号")),
        ("ATM", "asynchronous transfer mode，异步传输模式", ("ATM", "异步传输模式")),
        ("lint", "（不译）", ("lint", "")),
        ("UDDI", "通用描述、发现与集成", ("UDDI", "通用描述、发现与集成")),
        (
            "write once, run anywhere",
            "一次编写，到处运行",
            ("write once, run anywhere", "一次编写，到处运行"),
        ),
        ("lint", "不翻译", ("lint", "")),
        ("non-blocking", "（非）阻塞", ("non-blocking", "非阻塞")),
        ("client / server", "客户端 / 服务器", ("client / server", "客户端 / 服务器")),
        ("port", "n.端口；v.移植", ("port", "端口", "移植")),
        ("cache", "1. 缓存 2. 高速缓存", ("cache", "缓存", "高速缓存")),
        ("O(n)", "线性复杂度 O(n)", ("O(n)", "线性复杂度 O(n)")),
        ("SSO", "`单点登录（SSO）`", ("SSO", "单点登录（SSO）")),
    ],
)
def test_notes_and_alternatives_in_a_cell(tmp_path, source, target, expected):
    assert read(tmp_path, f"{source}\t{target}\n", "a.dic") == {expected[0]: expected[1:]}


def test_a_workbook_with_a_title_several_sheets_and_both_scripts(tmp_path):
    with Workbook(tmp_path / "terms.xlsx") as workbook:
        workbook.add_worksheet("About").write(0, 0, "请勿修改")
        for name, row in (("A", ["server", "伺服器", "服务器"]), ("B", [404, "找不到", "未找到"])):
            sheet = workbook.add_worksheet(name)
            sheet.write(0, 0, "Our terms")
            sheet.write_row(2, 1, ["English", "zh-TW", "Chinese (Simplified)"])
            sheet.write_row(4, 1, row)
    for script, expected in (("zh-Hans", ["服务器", "未找到"]), ("zh-TW", ["伺服器", "找不到"])):
        entries = list(Glossary(tmp_path / "terms.xlsx", to=script))
        assert [(entry.source, *entry.targets) for entry in entries] == list(
            zip(["server", "404"], expected, strict=True)
        )


def test_an_archive_that_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("xinda.formats.xml.MAX_UNPACKED_BYTES", 2**20)
    with zipfile.ZipFile(tmp_path / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(2**21))
    with pytest.raises(XindaError, match="unpacked, is larger than the limit"):
        Glossary(tmp_path / "bomb.xlsx")


TBX_2 = """<martif><text><body><termEntry>
  <langSet xml:lang="en-US"><tig><term>directory</term></tig><tig><term>folder</term></tig></langSet>
  <langSet xml:lang="zh_Hans">
    <tig><term>档案夹</term><termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></tig>
    <ntig><termGrp><term>文件夹</term></termGrp></ntig>
    <tig><term>目录</term><termNote type="administrativeStatus">preferredTerm-admn-sts</termNote></tig>
  </langSet></termEntry></body></text></martif>"""  # noqa: E501


def test_tbx_statuses_order_and_forbid_targets(tmp_path):
    (tmp_path / "a.tbx").write_text(TBX_2, "utf-8")
    assert [entry[:3] for entry in Glossary(tmp_path / "a.tbx")] == [
        (source, ("目录", "文件夹"), ("档案夹",)) for source in ("directory", "folder")
    ]


def test_xml_entities_are_not_read_from_outside(tmp_path):
    (tmp_path / "secret.txt").write_text("秘密", "utf-8")
    doctype = f'<!DOCTYPE martif [<!ENTITY e SYSTEM "{(tmp_path / "secret.txt").as_uri()}">]>'
    (tmp_path / "a.tbx").write_text(doctype + TBX_2.replace("目录", "&e;"), "utf-8")
    with pytest.raises(XindaError, match=r"a\.tbx, line 6: not valid XML"):
        Glossary(tmp_path / "a.tbx")


@pytest.mark.parametrize(
    "content",
    [
        {"a (b)": "甲，乙"},
        {"a (b)": ["甲，乙"]},
        [["a (b)", "甲，乙"]],
        {"terms": [{"en": "a (b)", "zh-CN": "甲，乙", "zh-TW": "丙"}], "name": "x"},
    ],
)
def test_json_is_taken_as_written(tmp_path, content):
    assert read(tmp_path, json.dumps(content), "a.json") == {"a (b)": ("甲，乙",)}


RULES = """source,target,status,case_sensitive,except
token,词元,,,access token; token ring
token,令牌,forbidden,,
go,Go 语言,,yes,
DNS,域名系统,,no,
=cmd,=1+1,,,
'tis,`一，二（三）`,,,
"""


@pytest.mark.parametrize(
    ("header", "prefix", "no", "yes"),
    [
        ("Acme glossary\nEnglish,中文,Status", "", "forbidden", ""),
        ("English,Approved Chinese,Term Status", "", "Do not use", "approved"),
        ("Term [en],Term [zh-CN],Status [zh-CN]", "", "not recommended", "preferred"),
        ("source,target,forbidden", "", "TRUE", "FALSE"),
        ("Source language,Target language,Source term,Target term,状态", "en,zh,", "停用", ""),
        ("Source,Term,Translation,Status", "Acme,", "deprecated", ""),
    ],
)
def test_a_forbidden_target_is_never_taken_for_the_right_one(tmp_path, header, prefix, no, yes):
    rows = f"{header}\n{prefix}token,令牌,{no}\n{prefix}token,词元,{yes}\n{prefix}node,TBD,\n"
    (tmp_path / "a.csv").write_text(rows, "utf-8")
    assert [entry[:3] for entry in Glossary(tmp_path / "a.csv")] == [
        ("token", ("词元",), ("令牌",))
    ]


def test_merged_cells_section_titles_and_a_sheet_of_changes(tmp_path):
    with Workbook(tmp_path / "a.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_column(0, 0, ["English", "一、安全"])
        sheet.write_column(0, 1, ["Chinese", "", "策略", "政策"])
        sheet.merge_range(2, 0, 3, 0, "policy")
        workbook.add_worksheet().write_row(0, 0, ["2024", "Editor", "新增术语"])
    assert [entry[:2] for entry in Glossary(tmp_path / "a.xlsx")] == [("policy", ("策略", "政策"))]


def test_the_case_and_except_columns(tmp_path):
    (tmp_path / "a.csv").write_text(RULES, "utf-8")
    line = "Go, go and dns: an Access-Token, access tokens, a token ring and a token"
    found = Glossary(tmp_path / "a.csv").find_terms(line, find_spans(line))
    assert [(match.span.source, match.span.start) for match in found.terms] == [
        ("go", 4),
        ("dns", 11),
        ("token", 67),
    ]
    assert found.forbidden == {"令牌": "token"}


@pytest.mark.parametrize("suffix", [".tsv", ".csv", ".xlsx", ".tbx", ".json"])
def test_a_saved_glossary_reads_back_the_same(tmp_path, suffix):
    (tmp_path / "a.csv").write_text(f"{RULES}Redwood,,,,\n", "utf-8")
    glossary = Glossary(tmp_path / "a.csv", {"a (b)": ['"甲" <&>', "乙/丙"]})
    glossary.save(tmp_path / f"b{suffix}")
    assert sorted(Glossary(tmp_path / f"b{suffix}")) == sorted(glossary)


def test_an_exported_csv_opens_in_excel_and_holds_no_formula(tmp_path):
    Glossary({"=cmd": "=1+1", "plus": "+86", "at": "@人"}).save(tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    cells = [
        cell for row in csv.reader((tmp_path / "a.csv").open(encoding="utf-8-sig")) for cell in row
    ]
    assert "'=1+1" in cells and not any(cell.startswith(tuple("=+-@")) for cell in cells)
    Glossary({"=cmd": "=1+1"}).save(tmp_path / "a.xlsx")
    assert b"<f>" not in zipfile.ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml")


def test_real_glossaries_are_read(data):
    entries = {
        path.stem: {entry.source: entry.targets for entry in Glossary(path)}
        for path in (data / "glossaries").iterdir()
    }
    assert min(map(len, entries.values())) > 60
    assert entries["rust"]["integrated development environment"] == ("集成开发环境",)
    assert entries["kubernetes"]["cgroup"] == ("控制组",)
    assert entries["weblate"]["bug"] == ("故障", "缺陷")
    for path in (data / "formats/tbx").glob("*.tbx"):
        with pytest.raises(XindaError, match="holds no English with Chinese"):
            Glossary(path)


@pytest.mark.parametrize(
    ("to", "target"), [("zh-Hans", "软件"), ("zh-TW", "軟體"), ("zh-HK", "軟件")]
)
@pytest.mark.parametrize(
    "header", ["en,zh-TW,zh-HK,zh-CN", "English,Chinese (Taiwan),中文（香港）,简体"]
)
def test_each_region_takes_its_own_column(tmp_path, header, to, target):
    (tmp_path / "terms.csv").write_text(f"{header}\nsoftware,軟體,軟件,软件\n", "utf-8")
    assert [entry.targets for entry in Glossary(tmp_path / "terms.csv", to=to)] == [(target,)]
