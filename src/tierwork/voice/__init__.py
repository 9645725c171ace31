"""Unit-selection synthesis: building a voice from a corpus, and speaking with it."""
