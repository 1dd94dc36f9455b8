"""The errors that a user is meant to read."""


class Refusal(Exception):
    """A request that cannot be met. Pages, commands, jobs and the API show its message as it is."""

    code = "refused"
    details: object = None
    """What the API adds for programs to read."""


class Conflict(Refusal):
    """A request that was sound, but lost to something already stored."""

    code = "conflict"


class NotEnoughData(Refusal):
    """A learner has too little to train on. The message says what to import."""
