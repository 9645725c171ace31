"""Correcting a recording's annotation: operations on the model, and saving the result into its files."""
