"""The one error that every front shows to users as it is."""


class InputError(ValueError):
    """Something the user supplied cannot be used. The message names the cause and the remedy."""
