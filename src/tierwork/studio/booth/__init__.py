"""Recording prompted speech: scripts, takes, and the corpus that they make."""
