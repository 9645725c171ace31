"""How the names of `trans-14.dtd` map to tiers and attributes."""

RENAMED = {"lang": "language", "channel": "bandwidth"}
"""A turn's `channel` is telephone or studio, and would be taken for an audio channel."""
OF_SPEAKER = {"type": "spkrtype", "dialect": "dialect"}
"""The details of a speaker that UTF puts on each turn."""
INSIDE = {"Event": "event", "Vocal": "vocal", "Comment": "comment", "Background": "background"}
"""The elements among a chunk's words, and their tiers."""
AND = " + "
"""Between the names of those who share a turn."""
