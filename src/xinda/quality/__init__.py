"""Checks on one translation, scores over many, and reports."""
