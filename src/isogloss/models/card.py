"""What someone who is handed a model's folder should know: its card, and a transformer's training record."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from isogloss.models.kinds import kind_named
from isogloss.text.reader import Reader

_UNKNOWN = "not recorded"
_SEVERAL_PEOPLE = (
    "Below, people are told apart as far as the posts allow. Without an author column, one person's word is "
    "kept if they used it in several places or, where the posts have few places or none, in several posts."
)
_SCORES = {
    "macro_f1": "macro F1 {:.4f}",
    "mean_km": "mean error {:.2f} km",
    "median_km": "median error {:.2f} km",
}

_NAME = "training.json"


@dataclass(frozen=True)
class Card:
    """What was not recorded is None or empty, as in format 1 or where `trainer.train` was not used."""

    kind: str
    gives_away: dict[str, str]  # by kind: its own, and those of its members
    gives: list[str] = field(default_factory=list)  # values of `declaration.Output`
    recipe: dict[str, Any] | None = None
    seed: int | None = None  # also None if the recipe reads none, like `metric`
    metric: str | None = None
    training_posts: int | None = None
    dev_scores: dict[str, float] | None = None  # `n`, and those scores that the dev posts' labels allow
    learned_from_dev: bool | None = None
    model_written: bool | None = None
    reads_handles: bool | None = None
    reads_place_names: bool | None = None
    standard_language: str | None = None  # its code

    @classmethod
    def blank(cls, kind: str, reader: Reader) -> "Card":
        """What is known of any model: how it reads, and so what it gives away."""
        declared, handles = kind_named(kind), reader.reading.handles
        return cls(
            kind,
            {kind: (handles and declared.gives_away_with_handles) or declared.gives_away},
            reads_handles=handles,
            reads_place_names=not reader.reading.hidden_places,
            standard_language=reader.standard,
        )

    def markdown(self) -> str:
        facts = {
            "Gives": ", ".join(self.gives) or _UNKNOWN,
            "Training posts": _UNKNOWN if self.training_posts is None else f"{self.training_posts:,}",
            "Reads handles, e-mail addresses and phone numbers": {
                True: "yes, so it can locate the people whom the posts name",
                False: "no",
                None: _UNKNOWN,
            }[self.reads_handles],
            "Reads place names": {True: "yes", False: "no", None: _UNKNOWN}[self.reads_place_names],
            "Standard language": self.standard_language or ("none" if self.recipe else _UNKNOWN),
            "Seed": self._setting(self.seed),
            "Points aim at": self._setting(self.metric),
            "Dev scores": self._scores(),
            "Learned from model-written text": {
                True: "yes",
                False: "none of that which comes with isogloss",
                None: _UNKNOWN,
            }[self.model_written],
        }
        recipe = json.dumps(self.recipe, indent=2, ensure_ascii=False).replace("\n", "\n    ")
        paragraphs = [
            f"# An isogloss model of the kind `{self.kind}`",
            'It says where the dialect of a post is from: `isogloss predict FOLDER --text "..."`.',
            "\n".join(f"- {name}: {fact}" for name, fact in facts.items()),
            "## What it gives away",
            "Treat this folder as you treat the training posts. It is not anonymised.",
            _SEVERAL_PEOPLE,
            "\n".join(f"- `{kind}`: {held}" for kind, held in self.gives_away.items()),
            *(["## Recipe", f"    {recipe}"] if self.recipe else []),
        ]
        return "\n\n".join(paragraphs) + "\n"

    def _setting(self, value: Any) -> str:
        return str(value) if value is not None else "does not apply" if self.recipe else _UNKNOWN

    def _scores(self) -> str:
        if not (scores := self.dev_scores):
            return "none, for want of labelled dev posts" if self.recipe else _UNKNOWN
        shown = ", ".join(style.format(scores[name]) for name, style in _SCORES.items() if name in scores)
        caution = ". These posts guided training, so the scores flatter" if self.learned_from_dev else ""
        return f"{shown}, on {scores['n']:,} posts{caution}"


def write_record(folder: Path, record: dict[str, Any]) -> None:
    (folder / _NAME).write_text(json.dumps(record, indent=1), encoding="utf-8")


def read_record(folder: Path) -> dict[str, Any]:
    return json.loads((folder / _NAME).read_bytes())
