"""The two ways in which a certificate fails."""


class Malformed(Exception):
    """The text is no certificate. The message gives the place and the cause."""


class Unproved(Exception):
    """The proof does not show the claim, which may or may not be true."""


def need(condition: object, failure: str) -> None:
    if not condition:
        raise Unproved(failure)
