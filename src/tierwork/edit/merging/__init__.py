"""Combining the edits of a draft with what another program has changed in the same files."""
