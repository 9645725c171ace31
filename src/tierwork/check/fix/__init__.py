"""Repairs, written as copies of the faulty files."""
