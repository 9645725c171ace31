"""The aligner's hidden Markov model: its features, its training and its search."""
