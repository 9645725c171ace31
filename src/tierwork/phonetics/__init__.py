"""What labels mean: phone alphabets, tones and transcription markup, and rules from letters to sounds."""
