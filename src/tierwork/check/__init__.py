"""Checking a corpus against itself and its manual. `run` is the way in; `rules/` holds one module for each theme."""
