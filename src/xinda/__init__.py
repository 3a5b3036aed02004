"""Offline English to Chinese translation that guarantees your terminology."""

from xinda.documents import translate_file
from xinda.errors import XindaError
from xinda.glossary import Glossary
from xinda.memory import Memory
from xinda.quality.results import Problem, Term, Translation
from xinda.translator import Translator

__all__ = [
    "Glossary",
    "Memory",
    "Problem",
    "Term",
    "Translation",
    "Translator",
    "XindaError",
    "translate_file",
]
