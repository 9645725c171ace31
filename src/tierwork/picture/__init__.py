"""Figures of a recording: its waveform, spectrogram and tiers."""
