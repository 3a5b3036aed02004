"""`xinda serve`: the APIs of DeepL and LibreTranslate, and a page, on the one pipeline."""
