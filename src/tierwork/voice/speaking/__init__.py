"""Speaking a text with a voice."""
