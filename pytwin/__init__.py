"""Twin-HMM audio-visual speech enhancement and recognition."""
