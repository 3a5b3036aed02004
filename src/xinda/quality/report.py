"""The JSONL report: one row for each segment."""

import json
from dataclasses import asdict

from xinda.quality.results import Translation


def report_row(translation: Translation, source_tokens: int, target_tokens: int) -> str:
    row = {
        "source": translation.source,
        "translation": translation.text,
        "terms": [asdict(term) for term in translation.terms],
        "problems": [asdict(problem) for problem in translation.problems],
        "source_tokens": source_tokens,
        "target_tokens": target_tokens,
    }
    return json.dumps(row, ensure_ascii=False).translate(_LINE_SEPARATORS) + "\n"


# JSON allows these raw, but many readers of lines would split a row at them.
_LINE_SEPARATORS = {ord(mark): f"\\u{ord(mark):04x}" for mark in "\x85\u2028\u2029"}
