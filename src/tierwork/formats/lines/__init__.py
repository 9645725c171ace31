"""What the formats with one item on each line, or in each cue, share."""
