"""Holding millions of rows without an object for each: in blocks that are made on demand, and in Polars columns."""
