"""Building a voice from one speaker's recordings."""
