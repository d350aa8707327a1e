"""The one exception that reaches users as a message instead of a traceback."""


class InputError(Exception):
    """Bad input. The message is one line and names the file, line or utterance."""
