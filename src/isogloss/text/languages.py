"""Whether a text is in a language of the training posts, and how far it is from the standard language.

Naive Bayes over words, with a model for the posts, for each language that wordfreq knows, and for random
letters. A word that none of them lists is scored by its character trigrams.
"""

from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from isogloss.arrays import Array, aligned
from isogloss.compiled import compiled, prefetch
from isogloss.text.hashing import ABSENT, HashIndex
from isogloss.text.tokens import Tokens

POSTS, STANDARD, RANDOM_LETTERS = range(3)  # the first columns; other languages follow
NATS = 0.05  # what one step of a stored cost is worth
MOST_NATS = 8  # that one word can say against a language, since posts quote, borrow and name things
DIALECT_STEPS = 255
_AHEAD, _WIDTH = 16, 32
_FEWEST_LETTERS = 2  # a lone letter is a smiley as often as a word
_UNLISTED_DIALECT = 0.5  # a word that nobody lists is as likely a name or a slip


class Verdicts(NamedTuple):
    evidence: Array
    dialect_scores: Array


def has_words(tokens: Tokens, fewest_letters: int = _FEWEST_LETTERS) -> Array:
    return tokens.count_by_text(tokens.letter_counts >= fewest_letters) > 0


def _telling(tokens: Tokens) -> Array:
    """Which tokens tell a text's language.

    Hashtags are often foreign, so they do only where there is no more.
    """
    is_word = tokens.is_first & (tokens.letter_counts > 0)
    is_plain = is_word & ~tokens.is_hashtag
    return is_plain | is_word & (tokens.count_by_text(is_plain) == 0).take(tokens.text_numbers)


@dataclass
class Languages:
    keys: Array  # `scrambled` hashes of words, trigrams and bigrams
    costs: Array  # rows × languages. A bigram's row serves its unlisted trigrams; the last, all others
    dialect: Array  # how surely each row's word is the posts' own and not the standard language's
    accepted: Array  # which columns are languages of the training posts
    least_lead: Array  # by which those must beat the others; below zero where the posts themselves need that

    @cached_property
    def _index(self) -> HashIndex:
        return HashIndex(self.keys)

    def judge(self, tokens: Tokens) -> Verdicts:
        leads, dialect_scores = self.leads(tokens)
        evidence = leads >= self.least_lead
        return Verdicts(evidence, dialect_scores * evidence)

    def leads(self, tokens: Tokens) -> tuple[Array, Array]:
        """Each text's lead, in nats over the root of its number of words, and its dialect score."""
        words = self._index.find(tokens.hashes, _telling(tokens))
        ngrams, owners = tokens.ngrams(words.missing, longest=3)
        spelled, is_spelling_known = _spelling_costs(
            self._wide_costs, ngrams, self._index.longest_ngrams(ngrams), owners, len(words.missing)
        )
        listed_bounds, unlisted_bounds = (
            np.searchsorted(places, tokens.bounds.astype(places.dtype))
            for places in (words.places, words.missing)
        )
        leads, dialect_scores = _weigh(
            self._wide_costs, self.dialect, self.accepted, words.rows, listed_bounds, spelled, unlisted_bounds
        )
        # A text of which no word and no two letters in a row are known is in another script, however short.
        is_legible = np.diff(listed_bounds) > 0
        is_legible[tokens.text_numbers[words.missing[is_spelling_known]]] = True
        is_judged = is_legible & has_words(tokens)
        return np.where(is_judged, leads, -np.inf), dialect_scores * is_judged

    @cached_property
    def _wide_costs(self) -> Array:
        """With the last column repeated up to a width that loops take at once."""
        return aligned(np.pad(self.costs, [(0, 0), (0, max(_WIDTH - self.costs.shape[1], 0))], "edge"))

    def write(self, path: Path) -> None:
        np.savez(path, **{field.name: getattr(self, field.name) for field in fields(self)})

    @classmethod
    def read(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            return cls(**arrays)


@compiled
def _spelling_costs(
    costs: Array, ngrams: Array, rows: Array, owners: Array, count: int
) -> tuple[Array, Array]:
    """Words × languages, from the rows of their trigrams; and whether a word has any but the last row."""
    sums, is_known = np.zeros((count, costs.shape[1]), np.int32), np.zeros(count, np.bool_)
    for place, row in enumerate(rows):
        prefetch(costs, max(rows[min(place + _AHEAD, len(rows) - 1)], 0), 0)
        if ngrams[place, 1]:
            word = owners[place]
            is_known[word] |= row != ABSENT
            for language in range(costs.shape[1]):
                sums[word, language] += costs[row, language]
    return sums, is_known


@compiled
def _weigh(
    costs: Array,
    dialect: Array,
    accepted: Array,
    rows: Array,
    listed_bounds: Array,
    spelled: Array,
    unlisted_bounds: Array,
) -> tuple[Array, Array]:
    count, width, most = len(listed_bounds) - 1, costs.shape[1], np.int32(MOST_NATS / NATS)
    leads, scores, totals = (
        np.empty(count, np.float32),
        np.empty(count, np.float32),
        np.empty(width, np.int32),
    )
    for text in range(count):
        listed, unlisted = (
            range(listed_bounds[text], listed_bounds[text + 1]),
            range(unlisted_bounds[text], unlisted_bounds[text + 1]),
        )
        totals[:], dialect_steps = 0, 0
        for word in listed:
            prefetch(costs, rows[min(word + _AHEAD, len(rows) - 1)], 0)
            row = rows[word]
            for language in range(width):
                totals[language] += costs[row, language]
            dialect_steps += dialect[row]
        dialect_words = dialect_steps / DIALECT_STEPS
        for word in unlisted:
            least = spelled[word, 0]
            for language in range(width):
                least = min(least, spelled[word, language])
            for language in range(width):
                totals[language] += min(np.int32(spelled[word, language] - least), most)
            against = (spelled[word, POSTS] - spelled[word, STANDARD]) * NATS
            dialect_words += _UNLISTED_DIALECT / (1 + np.exp(min(against, 20.0)))
        ours, others = totals[POSTS], totals[RANDOM_LETTERS]
        for language, is_ours in enumerate(accepted):
            if is_ours:
                ours = min(ours, totals[language])
            else:
                others = min(others, totals[language])
        root = np.sqrt(max(len(listed) + len(unlisted), 1))
        leads[text], scores[text] = (others - ours) * NATS / root, 1 - np.exp(-2 * dialect_words / root)
    return leads, scores
