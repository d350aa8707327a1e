"""Reading and writing the files that users and steps exchange."""
