"""The layout language, which says where a corpus keeps its files and what they mean."""
