"""File formats, each read and written once for corpora, glossaries and documents."""
