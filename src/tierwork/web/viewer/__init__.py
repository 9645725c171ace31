"""The viewer's state on the server: open recordings, searches, reviews and transcripts, as plain values."""
