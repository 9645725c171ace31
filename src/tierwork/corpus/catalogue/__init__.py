"""A large corpus's recordings in columns, and the cache that spares later commands the pairing of its files."""
