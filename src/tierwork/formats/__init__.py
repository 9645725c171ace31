"""Reading files into the model and writing them back. A format parses one file; finding files is
the job of a layout.
"""
