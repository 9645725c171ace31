"""Writing a corpus in a layout, with all that can be derived."""
