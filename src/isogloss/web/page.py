"""The page's files, and all that it shows for one state of its address."""

from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from isogloss.dialects.areas import MOST_AREAS
from isogloss.errors import InputError
from isogloss.models.base import Model
from isogloss.report.write import area_title, render
from isogloss.web.scene import Backdrop
from isogloss.web.views import (
    MAX_PAGE_CHARACTERS,
    Abilities,
    Asked,
    DialectsView,
    TextView,
    VariantsView,
    WordsView,
)

Format = Literal["png", "svg", "pdf", "geojson", "csv"]

_TEMPLATES, _SCRIPTS = (Path(__file__).parent / name for name in ("templates", "scripts"))


class Page:
    def __init__(self, model: Model, name: str) -> None:
        self._can = can = Abilities(model, name)
        self._backdrop = backdrop = Backdrop(model, can.sites) if model.area.has_map else None
        self._views: dict[str, Any] = {"text": TextView(can, backdrop)}
        if can.sites:
            self._views["variants"] = VariantsView(can.sites, backdrop)
            self._views["words"] = WordsView(can.sites, backdrop)
        if can.sites and backdrop:
            self._views["dialects"] = DialectsView(can.sites, backdrop)
        self.files = {
            "/page.css": (render("page.css", _TEMPLATES), "text/css"),
            "/icon.svg": (render("icon.svg", _TEMPLATES), "image/svg+xml"),
        }
        for script in sorted(_SCRIPTS.glob("*.js")):
            self.files[f"/scripts/{script.name}"] = script.read_text("utf-8"), "text/javascript"
        setup = {
            "map": backdrop.described() if backdrop else None,
            "name": can.name,
            "regions": model.area.regions,
            "closed": can.closed_views(),
            "standard": model.reader.standard,
            "readsText": can.reads_text,
            "mostCharacters": MAX_PAGE_CHARACTERS,
        }
        self.fingerprint = sha256(repr((setup, model.card, self.files)).encode()).hexdigest()
        html = render(
            "page.html",
            _TEMPLATES,
            setup=setup | {"page": self.fingerprint},
            can=can,
            area=area_title(model.area) if backdrop else f"{len(model.area.regions)} regions",
            most_areas=min(len(can.sites or ()), MOST_AREAS),
        )
        self.files["/"] = html, "text/html"
        self.show(Asked(page=self.fingerprint, text="warm up"))

    def show(self, asked: Asked) -> dict[str, Any]:
        """A refusal is an answer like any other here, since half a typed word is no fault."""
        try:
            panel, scene = self._view(asked).show(asked)
        except InputError as refusal:
            return {"problem": str(refusal)}
        if self._has_word(asked):
            scene, has_map = self._views["variants"].of_word(asked.word)
            can_save = has_map and self._backdrop is not None
        elif asked.view == "text":
            can_save = panel["answer"]["evidence"] is not False
        else:
            can_save = asked.view == "words" or self._backdrop is not None  # a table needs no map
        return {"panel": panel, "scene": vars(scene), "can_save": can_save}

    def save(self, asked: Asked, ending: Format) -> bytes:
        """What is on the map, as the file that the command line would write."""
        view = self._view(asked)
        if self._has_word(asked):
            view, asked = self._views["variants"], Asked(page=asked.page, variants=asked.word)
        with TemporaryDirectory() as folder:
            path = Path(folder) / f"map.{ending}"
            view.finding(asked).save(path)
            return path.read_bytes()

    def _view(self, asked: Asked) -> Any:
        if reason := self._can.closed_views().get(asked.view):
            raise InputError(reason)
        return self._views[asked.view]

    def _has_word(self, asked: Asked) -> bool:
        return bool(asked.word and self._can.sites)
