"""How long work tells its caller how far it has come."""

from collections.abc import Callable

# Takes the share done, from 0 to 1. It may raise to stop the work.
OnProgress = Callable[[float], None]


def unwatched(share: float) -> None:
    """For work whose progress nobody follows."""
