"""Invented talkers, for the demo and the tests: formant speech and a drawn face."""
