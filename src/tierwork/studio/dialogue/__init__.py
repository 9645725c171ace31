"""Telephone dialogues, cut into turns at their key presses as those of TAXI were."""
