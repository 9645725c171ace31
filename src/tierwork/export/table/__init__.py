"""What an export takes from each recording: as one plan, and as a table of all of them."""
