"""A corpus written out for another program."""
