"""Where a glossary's entries match, and where they must not."""

import pytest

from xinda import Glossary, XindaError
from xinda.text.protect import find_spans


def find(entries, line):
    glossary = entries if isinstance(entries, Glossary) else Glossary(dict.fromkeys(entries, "译"))
    return glossary.find_terms(line, find_spans(line))


@pytest.mark.parametrize(
    ("entries", "line", "expected"),
    [
        (["port"], "Export ports, portals and the port's name", ["ports", "port"]),
        (
            ["index", "child", "analysis"],
            "indices, children, analyses",
            ["indices", "children", "analyses"],
        ),
        (["point of sale"], "two points of sale", ["points of sale"]),
        (["new", "it", "doe"], "The news is that its owner does", []),
        (
            ["load balancer"],
            "a Load-Balancer, a load  balancer",
            ["Load-Balancer", "load  balancer"],
        ),
        (["read-only"], "It is read only.", ["read only"]),
        (["load balancer"], "the load - balancer", []),
        (["a b", "b c d"], "a b c d", ["a b"]),
        (["API"], "APIs, an api, APIS", ["APIs"]),
        (["Pod"], "a pod, a Pod, two Pods, A POD", ["Pod", "Pods", "POD"]),
        (["API server"], "the api Server", ["api Server"]),
        (["macOS"], "macOS, not MACOS", ["macOS"]),
        (["can", "don"], "I can't and don't", []),
        (["C++", ".NET", "C"], "C++ and .NET, not C#", ["C++", ".NET"]),
        (["Node.js", "node"], "Node.js runs on a node", ["Node.js", "node"]),
        (["max", "size"], "Set max_size or maxSize", []),
        (["max_size"], "Set max_size, not `max_size` or max_size_limit", ["max_size"]),
        (["user", "example"], "See {user} at https://example.org/user or user@example.org", []),
        (["title", "a"], '<a title="title">the title</a>', ["title"]),
        (
            ["order", "own", "case"],
            "In order to own your own order, just in case",
            ["own", "order"],
        ),
        (["for example"], "For example, this", ["For example"]),
        (["café"], "The Café, not cafés-au-lait", ["Café"]),
        (["token"], r"First\nToken, *token* and _token_", ["Token", "token", "token"]),
        (["token", "café"], "a to\xadken cafe\u0301", ["to\xadken", "cafe\u0301"]),
        (["--force"], "Use --force to force it", ["--force"]),
        (["token"], "İİ token", ["token"]),
    ],
)
def test_matches(entries, line, expected):
    assert [match.span.source for match in find(entries, line).terms] == expected


def test_case_says_nothing_in_a_glossary_that_capitalises_everything():
    entries = "Will May Server Cluster Node Volume Secret Image Label Probe".split()
    found = find(entries, "Will the server start in May? It may, and will.")
    assert [match.span.source for match in found.terms] == ["Will", "server", "May"]


def test_entries_that_differ_in_case_keep_their_own_targets():
    found = find(
        Glossary({"service": "服务", "Service": "Service 对象"}), "A Service is a service."
    )
    assert [match.span.target for match in found.terms] == ["Service 对象", "服务"]


def test_an_entry_for_a_plural_wins_over_the_singular():
    found = find(Glossary({"window": "窗口", "Windows": ""}), "Windows has windows.")
    assert [match.span.target for match in found.terms] == ["Windows", "窗口"]


def test_the_later_glossary_wins():
    glossary = Glossary({"token": "令牌", "node": "节点"}, {"token": "词元"})
    assert [match.span.target for match in find(glossary, "token node").terms] == ["词元", "节点"]
    assert len(glossary) == 2


@pytest.mark.parametrize(
    ("entry", "line", "text", "reason"),
    [
        ("mount", "It is mounted.", "mounted", "a verb form"),
        ("schedule", "It is scheduling.", "scheduling", "a verb form"),
        ("proxy", "Start kube-proxy.", "proxy", "part of a hyphenated word"),
        ("load balancer", "A <b>load</b> balancer", "load</b> balancer", "cut by a tag"),
    ],
)
def test_near_misses_are_listed_and_not_forced(entry, line, text, reason):
    found = find([entry], line)
    assert found.terms == []
    assert [(miss.text, miss.reason) for miss in found.near_misses] == [(text, reason)]


@pytest.mark.parametrize(
    "source", [{"": "空"}, {"token": 3}, {1: "一"}, {"词元": "token"}, {"a" * 501: "长"}, 5, b"x"]
)
def test_a_bad_entry_is_refused(source):
    with pytest.raises(XindaError):
        Glossary(source)
