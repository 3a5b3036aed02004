"""Pair files on their way to training: cleaning, marking, vocabulary and lexicon."""
