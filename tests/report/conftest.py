from helpers.land import atlas, land  # noqa: F401
