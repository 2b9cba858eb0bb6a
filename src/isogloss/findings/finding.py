"""What all results share: a picture, a GIS layer or a table, by the file's ending."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from isogloss.drawing.look import PICTURES, Look
from isogloss.errors import InputError
from isogloss.models.base import Model
from isogloss.tables.write import format_ending, shape_encoding, write_chunks, write_table

LAYERS = (".geojson", ".gpkg")
TABLES = (".tsv", ".csv", ".jsonl", ".parquet")
ENDINGS = PICTURES + LAYERS + TABLES

Drawer = Callable[[Any, Look], Any]  # draws on axes, on a figure or on None, and returns the figure


class Finding(ABC):
    """`look` is any of `size`, `greyscale`, `scale_bar` and `title`: see `Look`."""

    @abstractmethod
    def _draw(self, target: Any, look: Look) -> Any: ...

    @abstractmethod
    def _plain(self) -> pd.DataFrame:
        """What a table's file holds."""

    def _layer(self) -> Any:
        """What a GIS file holds."""
        return self._plain()

    def plot(self, ax: Any = None, **look: Any) -> Any:
        """Draw the map, on `ax` or in a new figure, and return the figure."""
        return self._draw(ax, Look(**look))

    def save(self, path: str | Path, **look: Any) -> None:
        """Write a picture, a GIS layer or a table, as the file's ending says."""
        ending = checked_ending(path, ENDINGS)
        if ending in PICTURES:
            save_picture(self._draw, path, Look(**look))
        else:
            save_table(self._layer() if ending in LAYERS else self._plain(), path)


def model_of(fitted: Any) -> Model:
    """A loaded model, or the one in a fitted `Atlas`."""
    model = getattr(fitted, "model_", fitted)
    if not isinstance(model, Model):
        fault = "This Atlas is not fitted yet." if hasattr(fitted, "fit") else "That is not a model."
        raise InputError(f"{fault} Give a fitted Atlas, or what isogloss.load(folder) returns.")
    return model


def checked_ending(path: str | Path, endings: tuple[str, ...]) -> str:
    ending, gzipped = format_ending(path)
    if Path(path).is_dir() or ending not in endings or (gzipped and ending in (*PICTURES, ".gpkg")):
        raise InputError(f"Cannot write {path}. Name a file that ends in {', '.join(endings)}.")
    return ending


def save_picture(draw: Drawer, path: str | Path, look: Look) -> Any:
    from isogloss.drawing.style import saved_figure

    checked_ending(path, PICTURES)
    with saved_figure(path, for_print=True) as figure:
        return draw(figure, look)


def save_table(table: Any, path: str | Path) -> None:
    """A GeoDataFrame keeps its shapes in a GIS format."""
    import shapely

    if "geometry" not in table:
        write_table(table, path)
    elif format_ending(path)[0] in LAYERS:
        shapes = shapely.orient_polygons(table.geometry.to_numpy())
        encoded = (shapely.to_wkb if shape_encoding(path) == "wkb" else shapely.to_geojson)(shapes)
        kinds = table.geom_type.dropna().unique()
        kind = kinds[0] if len(kinds) == 1 else "Unknown"  # a GeoPackage's word for any
        write_chunks([pd.DataFrame(table).assign(geometry=encoded)], path, shapes="geometry", kind=kind)
    else:
        write_table(pd.DataFrame(table).drop(columns="geometry"), path)
