"""Options, jobs and the driver behind run.sh."""
