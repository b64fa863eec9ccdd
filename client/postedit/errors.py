"""What a call can raise."""


class Error(Exception):
    """The base of every postedit error. `retryable` says whether the same call may succeed later."""

    retryable = False


class InvalidInput(Error):
    """The request is wrong: a bad type or option, an unserved language pair, text past a limit."""


class Unavailable(Error):
    """No server answers, or it cannot start."""

    retryable = True


class Overloaded(Error):
    """The server's queue is full."""

    retryable = True


class Timeout(Error):
    """The deadline passed before the answer came."""


class Unauthorized(Error):
    """The server, or a proxy in front of it, refused the caller."""
