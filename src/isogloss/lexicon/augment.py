"""Training posts rewritten with their region's words: equation 1 of Koudounas et al. (2023)."""

from collections.abc import Sequence
from random import Random

import numpy as np
import pandas as pd

from isogloss.config.lexicon import Augmentation
from isogloss.errors import InputError
from isogloss.text.reader import fold, word_spans

Span = tuple[int, int]


def augment(train: pd.DataFrame, vocabulary: pd.DataFrame, settings: Augmentation, seed: int) -> pd.DataFrame:
    """The posts, then their rewritten copies. A copy's id is its original's, a tilde and a number."""
    random, words = Random(seed), _words_by_region(vocabulary)
    rows, numbers, texts = [], [], []
    for region, places in sorted(train.groupby("region").indices.items()):
        own = words.get(region, [])
        known, copies = set(own), _copies(train, region, settings)
        for row, text in zip(places, train["text"].iloc[places].tolist(), strict=True):
            spans = _known_spans(text, known)
            for number in range(1, copies + 1):
                chosen = [span for span in spans if random.random() < settings.probability]
                rows.append(row)
                numbers.append(str(number))
                texts.append(_rewrite(text, chosen, own, random))
    copied = train.iloc[rows]
    mark = "~"
    while train["id"].astype("str").str.contains(mark, regex=False).any():
        mark += "~"
    ids = copied["id"].astype("str") + mark + pd.array(numbers, dtype="str")
    return pd.concat([train, copied.assign(id=ids, text=pd.array(texts, dtype="str"))], ignore_index=True)


def contrastive_triples(
    train: pd.DataFrame, vocabulary: pd.DataFrame, settings: Augmentation, seed: int
) -> pd.DataFrame:
    """Each post, rewritten in the same places with its own region's words and with another's.

    A negative that equals its anchor teaches nothing, so `always_replace` goes beyond the paper.
    """
    random, words = Random(seed), _words_by_region(vocabulary)
    triples = []
    for region, texts in train.groupby("region")["text"]:
        own = words.get(region, [])
        known, copies = set(own), max(1, _copies(train, region, settings))
        strange = _words_by_region(vocabulary[~vocabulary["word"].isin(own)])
        others = list(strange)
        for text in texts.tolist() if others else []:
            spans = _known_spans(text, known)
            candidates = spans or word_spans(text)
            for _ in range(copies if candidates else 0):
                chosen = [span for span in spans if random.random() < settings.probability]
                if settings.always_replace and not chosen:
                    chosen = [random.choice(candidates)]
                other = random.choice(others)
                positive = _rewrite(text, chosen, own, random)
                triples.append(
                    (text, positive, _rewrite(text, chosen, strange[other], random), region, other)
                )
    if not triples:
        raise InputError(
            "Contrastive pre-training needs dialect words of a region other than a post's own, and there are "
            "none. Give more training posts, or word lists under `lexicon: files:`."
        )
    return pd.DataFrame(triples, columns=["anchor", "positive", "negative", "region", "negative_region"])


def _copies(train: pd.DataFrame, region: str, settings: Augmentation) -> int:
    """The square root evens the regions out in part: in full, a few rare posts would be learnt by heart."""
    sizes = train["region"].value_counts()
    wanted = round(settings.copies * np.sqrt(sizes.max() / sizes[region]))
    return int(min(wanted, max(settings.max_copies, settings.copies)))


def _words_by_region(vocabulary: pd.DataFrame) -> dict[str, list[str]]:
    return {region: sorted(words.unique().tolist()) for region, words in vocabulary.groupby("region")["word"]}


def _known_spans(text: str, known: set[str]) -> list[Span]:
    return [(start, end) for start, end in word_spans(text) if fold(text[start:end]) in known]


def _rewrite(text: str, spans: list[Span], words: Sequence[str], random: Random) -> str:
    """Put another of `words` in each span, in the case of the word that was there."""
    pieces, done = [], 0
    for start, end in spans if words else []:
        old = text[start:end]
        new = random.choice(words)
        while new == fold(old) and len(words) > 1:
            new = random.choice(words)
        if old[0].isupper():
            new = new.upper() if len(old) > 1 and old.isupper() else new.capitalize()
        pieces += [text[done:start], new]
        done = end
    return "".join(pieces) + text[done:]
