"""Terms, BLEU, tags and repeatability on the evaluation sets: python benchmarks/quality.py DATA"""

import argparse
import random
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from xml.etree import ElementTree

from xinda import Glossary, Problem, Translator
from xinda.engine import markers
from xinda.formats.documents import Unit
from xinda.formats.files import read_lines
from xinda.formats.pairs import read_pairs
from xinda.lines import Line
from xinda.quality.audit import audit_all
from xinda.quality.scores import score
from xinda.text.segments import Segment
from xinda.text.sentences import split_chinese
from xinda.text.typography import punctuate

WITH_GLOSSARY = ("kubernetes", "rust-book", "tico19")

TestSet = tuple[list[str], list[str]]


def read_sets(data: Path) -> dict[str, TestSet]:
    files = {
        name: (f"dev/{name}/source.en", f"dev/{name}/reference.zh")
        for name in (*WITH_GLOSSARY, "flores")
    } | {"ted": ("bench/ted/dev_en.txt", "bench/ted/dev_zh.txt")}
    sets = {
        name: (list(read_lines(data / english)), list(read_lines(data / chinese)))
        for name, (english, chinese) in files.items()
    }
    english, chinese = zip(*read_pairs(data / "bench/tatoeba/test.tsv"), strict=True)
    return sets | {"tatoeba": (list(english), list(chinese))}


def report_bleu(translator: Translator, name: str, test: TestSet, glossary: Glossary) -> None:
    sources, references = test
    results = translator.translate(sources, glossary=glossary)
    scores = score(sources, [result.text for result in results], references, glossary)
    faulty = sum(repeats_or_omits(result.problems) for result in results)
    terms = f", {scores.terms_placed:,} of {scores.terms_matched:,} terms" if len(glossary) else ""
    print(
        f"{name:28}BLEU {scores.bleu:5.2f}, chrF {scores.chrf:5.2f}, "
        f"{faulty / len(results):.1%} of segments repeat or omit{terms}"
    )


def report_unforced(translator: Translator, sources: list[str], glossary: Glossary) -> None:
    """How many slots the best hypothesis has when the search enforces nothing."""
    lines = [Line(Segment(text), glossary, translator.model.vocabulary) for text in sources]
    requests = [draft.request for line in lines for draft in line.drafts]
    found = translator.model.search(requests, replace(translator.options, enforce=False))
    for kind, ids in (("terms", markers.TERMS), ("slots", markers.SLOTS)):
        placed = [
            marker in best.ids
            for request, (best, *_) in zip(requests, found, strict=True)
            for marker in request.ids
            if marker in ids
        ]
        share = f"{sum(placed):,} of {len(placed):,} {kind} ({sum(placed) / len(placed):.1%})"
        print(f"{'':28}without enforcement, {share}")


def report_checks(sets: dict[str, TestSet]) -> None:
    """How often `xinda check` doubts whole references, and ones that were damaged on purpose."""
    rng = random.Random(0)
    failed: dict[str, list[bool]] = defaultdict(list)
    for sources, references in sets.values():
        for source, reference in zip(sources, references, strict=True):
            sentences, clauses = (
                split_chinese(reference),
                re.findall("[^，。]{4,}[，。]", reference),
            )
            texts = {"whole": reference}
            if len(sentences) > 1:
                texts["less a sentence"] = reference.replace(rng.choice(sentences), "", 1)
            if clauses:
                texts["with a clause doubled"] = reference.replace(
                    clause := rng.choice(clauses), clause * 2, 1
                )
            for damage, text in texts.items():
                (result,) = audit_all([Unit(1, source, text)], Glossary())
                failed[damage].append(repeats_or_omits(result.problems))
    for damage, results in failed.items():
        print(f"references {damage}: {fmean(results):.1%} of {len(results):,} repeat or omit")


def repeats_or_omits(problems: Iterable[Problem]) -> bool:
    return any(problem.kind in ("repetition", "omission") for problem in problems)


def tags_of(text: str) -> list[str] | None:
    try:
        return sorted(element.tag for element in ElementTree.fromstring(f"<r>{text}</r>").iter())
    except ElementTree.ParseError:
        return None


def report_tags(translator: Translator, data: Path) -> None:
    results = translator.translate(read_lines(data / "dev/salesforce-xml/source.en"))
    kept = sum(tags_of(result.text) == (tags_of(result.source) or []) for result in results)
    print(f"salesforce-xml: {kept:,} of {len(results):,} well formed, with their source's tags")


def report_repeatability(model: Path | None, sources: list[str]) -> None:
    single = Translator(model, threads=1)
    alone = [single.translate(source).text for source in sources]
    for threads in (1, 2, 5):
        together = Translator(model, threads=threads).translate(sources)
        same = sum(one == other.text for one, other in zip(alone, together, strict=True))
        print(f"flores: {same} of {len(sources)} alike alone and in a batch on {threads} threads")


def report_peers(data: Path, test: TestSet) -> None:
    """Some write ASCII commas, so all get the punctuation that Xinda's own output gets."""
    for path in sorted(data.glob("dev/flores/systems/*.zh")):
        scores = score(test[0], list(map(punctuate, read_lines(path))), test[1], Glossary())
        print(f"flores, {path.stem:20}BLEU {scores.bleu:5.2f}, chrF {scores.chrf:5.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--bleu-only", action="store_true")
    options = parser.parse_args()
    translator, sets = Translator(options.model), read_sets(options.data)
    for name, test in sets.items():
        report_bleu(translator, name, test, Glossary())
    if options.bleu_only:
        return
    for name in WITH_GLOSSARY:
        for file in ("agreed.tsv", "glossary.tsv"):
            glossary = Glossary(options.data / "dev" / name / file)
            report_bleu(translator, f"{name}, {file}", sets[name], glossary)
        report_unforced(translator, sets[name][0], glossary)
    report_checks(sets)
    report_tags(translator, options.data)
    report_repeatability(options.model, sets["flores"][0])
    report_peers(options.data, sets["flores"])


if __name__ == "__main__":
    main()
