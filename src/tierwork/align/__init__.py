"""Forced alignment: word and phone boundaries from transcripts, by models trained on the corpus itself."""
