"""Bytes to model and back. A format parses one file; finding files is the job of a layout."""
