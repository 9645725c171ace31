"""Acoustic measurements of hits through Praat, and plots of them. Both need the optional extra `measure`."""
