"""Recognition features and their transforms."""
