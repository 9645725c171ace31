"""The public functions and classes. Each is thin, and imports its task on first use."""
