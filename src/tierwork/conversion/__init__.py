"""`convert`, of one file and of many."""
