"""Annotations, tables and lexica as plain frozen values, and the arithmetic of their times."""
