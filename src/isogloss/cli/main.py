"""The command line. Each command imports what it needs when it runs, so that all start quickly."""

import atexit
import gc
import logging
import sys
from contextlib import suppress

import typer

from isogloss import __version__
from isogloss.cli import evaluate, experiments, explain, maps, predict, train
from isogloss.errors import InputError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(train.train)
app.command()(predict.predict)
app.command()(evaluate.evaluate)
app.command()(evaluate.compare)
app.command()(explain.explain)
app.command("map")(maps.map_variants)
app.command()(maps.words)
app.command()(maps.dialects)
app.command()(explain.serve)
app.command()(experiments.init)
app.command(context_settings={"ignore_unknown_options": True})(experiments.run)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"isogloss {__version__}")
        raise typer.Exit


@app.callback()
def _describe(
    version: bool = typer.Option(False, "--version", callback=_show_version, help="Show the version."),
) -> None:
    """Say where the dialect of a social-media post is from: a region, a point, and how sure it is."""


def main() -> None:
    # A short command's time goes mostly on imports, and a fifth of that on searching them for garbage.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    logger = logging.getLogger("isogloss")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    try:
        app()
    except InputError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        with suppress(OSError):
            try:
                sys.stdout.flush()
            except OSError:  # it is the output that is full, and Python would say so again on leaving
                sys.stdout.close()
        sys.exit(f"Error: {error}")
