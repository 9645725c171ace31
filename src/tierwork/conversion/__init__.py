"""Converting annotations, audio, tables and lexica into other formats, one file or a folder at a time."""
