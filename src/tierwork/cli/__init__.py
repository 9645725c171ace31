"""The `tierwork` command."""
