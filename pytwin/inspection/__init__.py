"""What `pytwin inspect` prints and draws."""
