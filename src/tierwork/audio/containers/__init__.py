"""Reading the kinds of audio file: SPHERE, WAV, shorten, and those of libsndfile."""
