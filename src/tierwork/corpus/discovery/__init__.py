"""Finding a corpus's files, telling their kinds, and grouping them into recordings."""
