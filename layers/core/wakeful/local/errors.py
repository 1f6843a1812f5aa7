"""Why a server did not start."""


class CannotStart(Exception):
    """Its message is for the person at the terminal: the flag, the cause, and what would work."""
