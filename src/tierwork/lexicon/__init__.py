"""Word lists and pronunciations for a corpus."""
