"""What was chosen once, on dev posts, for every corpus; and the files that the atlas brings along."""

from dataclasses import dataclass
from enum import IntEnum

from isogloss.files import RESOURCES
from isogloss.posts.sample import SAMPLE

MORE_POSTS = RESOURCES / "posts" / "italy.tsv"  # not in the sample, which slower methods train on too
SHIPPED_POSTS = [SAMPLE / "train.tsv", MORE_POSTS]  # the sample's dev and test posts stay unseen
WRITTEN_POSTS = [SAMPLE / f"{split}.tsv" for split in ("dev", "test", "train")]
SHIPPED_WORDS = RESOURCES / "words" / "italy.tsv"


class FeatureKind(IntEnum):
    WORD = 0
    PAIR = 1
    SHORT_NGRAM = 2  # of two or three characters
    LONG_NGRAM = 3


EVERY_KIND = tuple(FeatureKind)
_WORDS_AND_NGRAMS = (FeatureKind.WORD, FeatureKind.SHORT_NGRAM, FeatureKind.LONG_NGRAM)


@dataclass(frozen=True)
class Smoothing:
    """How one source's counts become maps. Each combination of these gives scores of its own."""

    # Of the kernel, in units of the posts' spread; less where cells are finer than usual.
    widths: tuple[float, ...]
    pseudo_counts: tuple[float, ...]  # how hard a rare feature is drawn towards the background
    kinds: tuple[FeatureKind, ...] = EVERY_KIND
    by_divergence: bool = True  # also score each map times its distance from a flat one


@dataclass(frozen=True)
class Settings:
    kinds: tuple[FeatureKind, ...] = EVERY_KIND
    most_features: int = 600_000  # the most frequent are kept
    most_table_bytes: int = 160_000_000  # so fewer are kept where cells are many
    standard_words: int = 30_000
    standard_weight: float = 0.15  # of a standard word's n-grams, which would drown the dialect's

    own_posts: Smoothing = Smoothing((0.02, 0.2, 1.0), (2, 50))
    written_posts: Smoothing | None = Smoothing((0.02, 0.3), (3,))  # the model-written ones, in Italy
    word_lists: Smoothing = Smoothing((0.05,), (3,), _WORDS_AND_NGRAMS)
    town_names: Smoothing | None = Smoothing((0.05,), (3,), (FeatureKind.WORD,))

    ridge_bands: tuple[int, ...] = (0, 2, 6, 16)  # of the patterns, from the broadest; each band is one score
    ridge_penalty: float = 0.5
    ridge_steps: int = 8
    ridge_rows: int = 20_000
    embedding_epochs: int = 2  # with none, there is no bag of embeddings

    calibration: bool = True
    hidden_units: int = 32  # of each of the second stage's two networks; with none, there is no second stage
    self_training_rounds: int = 10
