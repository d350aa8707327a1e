"""The subcommands of `pytwin`."""
