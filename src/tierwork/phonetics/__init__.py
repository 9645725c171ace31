"""What labels mean: transcription markup."""
