"""Making a new corpus: prompts, recordings and telephone dialogues."""
