"""Comparing two releases of a corpus, or two labellings of the same audio."""
