"""Measures of speech quality and recognition accuracy."""
