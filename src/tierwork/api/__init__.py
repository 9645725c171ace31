"""The public functions and classes. Each imports its task on first use."""
