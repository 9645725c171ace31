"""Analyses of audio: spectra, pitch, levels, zero crossings and telephone keys."""
