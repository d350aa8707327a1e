"""From pictures to lip features."""
