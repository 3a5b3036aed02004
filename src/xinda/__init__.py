"""Offline English to Chinese translation that guarantees your terminology."""

from xinda.errors import XindaError
from xinda.glossary import Glossary
from xinda.quality.results import Problem, Term, Translation
from xinda.translator import Translator

__all__ = ["Glossary", "Problem", "Term", "Translation", "Translator", "XindaError"]
