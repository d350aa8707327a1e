"""The twin HMM as the two papers of 2013 describe it."""
