"""The error that every shell shows to the user as it is."""


class WilfError(Exception):
    """Wilf could not do what was asked. The message names the cause and, if known, the remedy."""
