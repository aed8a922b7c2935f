"""The one error that every front shows to users as it is."""

from pathlib import Path


class InputError(ValueError):
    """Something the user supplied cannot be used. The message names the cause and the remedy.

    Examples
    --------
    >>> import mvtc
    >>> mvtc.Settings(sed=1)
    Traceback (most recent call last):
    mvtc.errors.InputError: There is no setting named sed. Check its spelling.
    """


class IdleKeyError(InputError):
    """A setting that would have no effect. `key` is a dotted path, such as source.folder."""

    def __init__(self, message: str, key: str = "") -> None:
        super().__init__(message)
        self.key = key


def unreadable(path: str | Path, cause: str | None) -> InputError:
    return InputError(f"{path} cannot be read ({cause}). Give yourself access to it.")
