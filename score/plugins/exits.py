"""How the program that ran a method ended."""

from score.core.errors import InputError


class Killed(InputError):
    """The program died of a signal, which may have been aimed at the whole run."""


def check_exit(program: str, status: int) -> None:
    if status < 0:
        raise Killed(f"{program} was killed by signal {-status}")
    if status:
        raise InputError(f"{program} ended with exit status {status}")
