"""What the steps share: reading their inputs and writing their outputs."""
