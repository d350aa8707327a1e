"""The default system: a twin HMM that adapts itself to the noise, level and video at hand."""
