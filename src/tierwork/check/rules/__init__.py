"""The rules. Each module here is imported, and registers its own."""
