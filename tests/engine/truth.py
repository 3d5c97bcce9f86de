from tests.truth import *  # noqa: F403
