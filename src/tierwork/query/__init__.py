"""The EMU Query Language: parsed, planned against an index, and run."""
