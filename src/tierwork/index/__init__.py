"""A cache of every item of a corpus, as memory-mapped columns. Files are the truth; this is derived from them."""
