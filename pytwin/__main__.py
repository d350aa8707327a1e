"""`python -m pytwin` is the `pytwin` command."""

from pytwin.cli import main

main()
