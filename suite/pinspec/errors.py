"""Failures that users see as one sentence and an exit status, never as a traceback."""


class PinspecError(Exception):
    """Bad usage or a bad file."""

    status = 2


class TargetError(PinspecError):
    """There is no usable GPU, driver or runtime."""

    status = 3
