"""Choosing the sentences of a text that cover a language's sounds."""
