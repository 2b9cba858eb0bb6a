"""What all results share: they come from a model, and are saved as a picture, a GIS layer or a table."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import pandas as pd

from isogloss.errors import InputError
from isogloss.geo.area import Area
from isogloss.models.atlas.model import AtlasModel
from isogloss.models.base import Model
from isogloss.plot.style import Look
from isogloss.tables.write import format_ending, shape_encoding, write_chunks, write_table

PICTURES = (".png", ".svg", ".pdf")
LAYERS = (".geojson", ".gpkg")
TABLES = (".tsv", ".csv", ".jsonl", ".parquet")
ENDINGS = PICTURES + LAYERS + TABLES


class Finding(ABC):
    """`look` is any of `size`, `greyscale`, `scale_bar` and `title`: see `Look`."""

    @property
    @abstractmethod
    def rows(self) -> pd.DataFrame:
        """What a table's file holds: no shapes."""

    @property
    def layer(self) -> Any:
        """What a GIS file holds."""
        return self.rows

    @abstractmethod
    def draw(self, target: Any, look: Look) -> Any:
        """Draw on any target of `base_map`, and return the figure."""

    def plot(self, ax: Any = None, **look: Any) -> Any:
        """Draw the map, on `ax` or in a new figure, and return the figure."""
        return self.draw(ax, Look(**look))

    def save(self, path: str | Path, **look: Any) -> None:
        """Write a picture, a GIS layer or a table, as the file's ending says."""
        path = checked_path(path, ENDINGS)
        ending, _ = format_ending(path)
        if ending in PICTURES:
            self.draw(path, Look(**look))
        else:
            save_table(self.layer if ending in LAYERS else self.rows, path)


def checked_path(path: str | Path, endings: tuple[str, ...]) -> Path:
    ending, gzipped = format_ending(path)
    if Path(path).is_dir() or ending not in endings or (gzipped and ending in (*PICTURES, ".gpkg")):
        raise InputError(f"Cannot write {path}. Name a file that ends in {', '.join(endings)}.")
    return Path(path)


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


def model_of(fitted: Any) -> Model:
    """A loaded model, or the one in a fitted `Atlas`."""
    model = getattr(fitted, "model_", fitted)
    if not isinstance(model, Model):
        fault = "This Atlas is not fitted yet." if hasattr(fitted, "fit") else "That is not a model."
        raise InputError(f"{fault} Give a fitted Atlas, or what isogloss.load(folder) returns.")
    return model


def atlas_of(model: Model) -> AtlasModel | None:
    return model if isinstance(model, AtlasModel) else getattr(model, "atlas", None)


def needed_atlas(model: Model, lack: str) -> AtlasModel:
    """`lack` says what a model with no atlas cannot do."""
    if (atlas := atlas_of(model)) is None:
        raise InputError(
            f"This {model.kind} model {lack}. Use an atlas, or a stack that has one among its members."
        )
    return atlas


def check_has_map(area: Area) -> None:
    if not area.has_map:
        raise InputError(
            "This model has no map: its regions are labels with no place. "
            "Train it on posts with coordinates, or give it an area."
        )
