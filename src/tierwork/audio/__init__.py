"""Audio files, read and written with no outside program."""
