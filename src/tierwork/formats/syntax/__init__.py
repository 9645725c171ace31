"""XML, JSON, TOML and BAS's escapes, on which several formats are built."""
