"""Waveforms and short-time spectra."""
