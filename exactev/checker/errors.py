"""The two ways in which a certificate fails, and a finding on the way."""


class Malformed(Exception):
    """The text is no certificate. The message gives the place and the cause."""


class Unproved(Exception):
    """The proof does not show the claim, which may or may not be true."""


class Empty(Exception):
    """The region has no point, or none at which the formula has a value."""


def need(condition: object, failure: str) -> None:
    if not condition:
        raise Unproved(failure)
