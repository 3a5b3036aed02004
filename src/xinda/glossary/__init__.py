"""Glossaries: their entries, and where they match in a line."""

from xinda.glossary.entries import Entry
from xinda.glossary.glossary import Glossary, GlossarySource
from xinda.glossary.matching import Matches

__all__ = ["Entry", "Glossary", "GlossarySource", "Matches"]
