"""Learning which languages the training posts are in. `languages` says how the result is used."""

from collections.abc import Callable
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Self

import numpy as np
import pandas as pd

from isogloss.arrays import Array, Sparse
from isogloss.text.hashing import scrambled
from isogloss.text.languages import DIALECT_STEPS, MOST_NATS, NATS, POSTS, RANDOM_LETTERS, STANDARD, Languages
from isogloss.text.matrix import WordMatrix, by_rows
from isogloss.text.reader import Reading
from isogloss.text.standard import COMMON_WORDS, as_typed, known_languages, word_list
from isogloss.text.tokens import CUT

_STANDARD_WORDS = 60_000
_OTHER_WORDS, _STORED_FREQUENCY = 8000, 4e-5
_SPELLING_WORDS = 20_000  # of a language, the commonest, from which its trigrams are counted
_LISTED_SHARE = 0.8  # of a word's probability comes from the list, and the rest from its spelling
_PSEUDO_TRIGRAMS = 4
_ALPHABET, _SYLLABARY = 27, 3000
_FIRST_SYLLABLE = 0x3400  # Han and Hangul come after all the alphabets
_UNSEEN_ALPHABET = 40  # wider than `_ALPHABET`, so that random letters win where a script is unknown
_SAME_SCRIPT_SHARE = 0.3  # of a language's letters must be in the posts, or random letters can stand for it
_DIALECT_NATS = 3.2  # a word of the dialect is this much commoner in the posts than in the standard language
_TURNED_AWAY = 0.015  # of the training posts, at most
_LOWEST_LEAD = -3.2  # any lower, and gibberish passes; with a standard language, posts seldom need it
_LANGUAGE_SHARE = 0.05  # of the posts: a language that fits so many best is one of theirs
HELD_OUT_POSTS = 3000


def learn_languages(
    texts: list[str],
    reading: Reading,
    standard: str | None,
    frequencies_in: Callable[[Sparse, Array], Array],
    folds: list[tuple[Array, Array]],
) -> Languages:
    """`frequencies_in` gives the words' frequencies in some rows of a matrix of texts × words.

    Each of the `folds` has the rows to learn from, and those to hold out.
    """
    others = [code for code in _in_same_script(texts[:HELD_OUT_POSTS], reading) if code != standard]
    lists = [as_typed(word_list(code, _OTHER_WORDS)) for code in others]
    lists.insert(0, word_list(standard, _STANDARD_WORDS) if standard else word_list("en", 0))
    vocabulary = WordMatrix.of([*texts, *(word for own in lists for word in own.words)], reading, CUT)
    posts, listed = vocabulary.words.matrix[: len(texts)], vocabulary.words.matrix[len(texts) :]
    sizes, frequencies = [len(own.words) for own in lists], np.concatenate([own.frequencies for own in lists])
    by_list = by_rows(frequencies, np.arange(len(frequencies)), np.array(sizes), len(frequencies)) @ listed

    words = np.flatnonzero(vocabulary.has_letters)
    posts, by_list = posts[:, words], by_list[:, words]
    spelling = _Spelling.of(vocabulary, words)
    standard_model, *other_models = (spelling.model(row) for row in by_list.toarray())
    # The other languages' rarer words teach their spelling, but would double the table.
    is_listed = (by_list[[0]].sum(axis=0) > 0) | (by_list.max(axis=0).toarray() > _STORED_FREQUENCY)
    in_lists, posts_trigrams = by_list.sum(axis=0) @ spelling.trigrams > 0, posts @ spelling.trigrams

    def fitted(rows: Array, listed_words: Array) -> Languages:
        """All the posts' words teach their spelling, since in some scripts no two posts share a word."""
        frequencies, is_shared = frequencies_in(posts, rows), frequencies_in(posts_trigrams, rows) > 0
        trigram_counts = (posts[rows].sum(axis=0) > 0) @ spelling.trigrams * is_shared
        models = [spelling.model(frequencies, trigram_counts), standard_model, *other_models]
        return _table(
            spelling, models, bool(standard), listed_words | (frequencies > 0), in_lists | is_shared
        )

    # Posts that the model has not seen show which languages are the posts' own, and how strict it may be.
    held_out = [reading.tokens([texts[row] for row in rows], CUT) for _, rows in folds]
    drafts = [fitted(rows, is_listed & (posts.sum(axis=0) > 0)) for rows, _ in folds]

    def leads(accepted: Array) -> Array:
        for draft in drafts:
            draft.accepted = accepted
        return np.concatenate(
            [draft.leads(tokens)[0] for draft, tokens in zip(drafts, held_out, strict=True)]
        )

    final = fitted(np.arange(len(texts)), is_listed)
    columns, usual = np.arange(len(final.accepted)), leads(final.accepted)
    for column in columns[RANDOM_LETTERS + 1 :] if np.mean(usual < 0) > _LANGUAGE_SHARE else []:
        rescued = (leads(final.accepted | (columns == column)) > 1) & (usual < -1)
        final.accepted[column] = rescued.sum() > max(_LANGUAGE_SHARE * len(usual), 2)
    final.least_lead = np.array(
        max(_least_lead(leads(final.accepted)), _LOWEST_LEAD if standard else -np.inf)
    )
    return final


def _least_lead(leads: Array) -> float:
    """The lead that nearly all the posts with words reach. Few posts say little, so then it is lower."""
    leads = leads[np.isfinite(leads)]
    if not len(leads):
        return -MOST_NATS
    return float(min(np.quantile(leads, _TURNED_AWAY, method="lower"), 0) - min(40 / len(leads), MOST_NATS))


def _in_same_script(texts: list[str], reading: Reading) -> list[str]:
    letters = pd.Series(list("".join(reading.clean(texts)).lower())).value_counts(normalize=True)
    # Latin letters stray into posts of any script.
    usual = {*letters.index[letters > 1e-4], *reading.respelling, *ascii_lowercase}
    shares = {
        code: np.mean([letter in usual for letter in "".join(word_list(code, COMMON_WORDS).words[:300])])
        for code in known_languages()
    }
    return [code for code, share in shares.items() if share > _SAME_SCRIPT_SHARE]


@dataclass(frozen=True)
class _Model:
    """One language's costs, in nats."""

    words: Array
    ngrams: Array


@dataclass(frozen=True)
class _Spelling:
    """Words, and the trigrams that they are made of."""

    word_hashes: Array
    ngram_hashes: Array  # the trigrams, and then the bigrams that they start with
    trigrams: Sparse  # words × trigrams
    bigram_of: Array  # for each trigram
    is_syllabic: Array  # for each n-gram

    @classmethod
    def of(cls, vocabulary: WordMatrix, words: Array) -> Self:
        ngrams, owners = vocabulary.ngrams(words, longest=3)
        whole = ngrams[:, 1] != 0
        (bigrams, bigram_hashes), (trigrams, trigram_hashes) = (
            pd.factorize(ngrams[whole, at]) for at in (0, 1)
        )
        bigram_of = np.zeros(len(trigram_hashes), int)
        bigram_of[trigrams] = bigrams
        counts = np.bincount(owners[whole], minlength=len(words))
        matrix = by_rows(np.ones(len(trigrams), np.float32), trigrams, counts, len(trigram_hashes))
        hashes = np.concatenate([trigram_hashes, bigram_hashes])
        first_letters = vocabulary.letters[np.cumsum(vocabulary.lengths) - vocabulary.lengths]
        is_syllabic = np.zeros(len(hashes), bool)
        for numbers in (trigrams, len(trigram_hashes) + bigrams):
            is_syllabic[numbers] = first_letters[words[owners[whole]]] >= _FIRST_SYLLABLE
        return cls(vocabulary.words.hashes[words], hashes, matrix, bigram_of, is_syllabic)

    def model(self, frequencies: Array, counts: Array | None = None) -> _Model:
        """The words' frequencies, mixed with a second-order Markov chain of letters, additively smoothed.

        `counts` are the trigrams'. By default they are those of the commonest words.
        """
        listed = np.flatnonzero(frequencies)
        if counts is None:
            commonest = listed[np.argsort(-frequencies[listed], kind="stable")[:_SPELLING_WORDS]]
            counts = self.trigrams[commonest].sum(axis=0)
        contexts, unseen = (
            np.bincount(self.bigram_of, counts) + _PSEUDO_TRIGRAMS,
            _PSEUDO_TRIGRAMS / _UNSEEN_ALPHABET,
        )
        ngrams = -np.log(np.concatenate([(counts + unseen) / contexts[self.bigram_of], unseen / contexts]))
        words = self._by_spelling(ngrams)
        words[listed] = -np.logaddexp(-words[listed], np.log(_LISTED_SHARE * frequencies[listed]))
        return _Model(words, np.append(ngrams, np.log(_UNSEEN_ALPHABET)))

    def random_letters(self) -> _Model:
        ngrams = np.log(np.append(np.where(self.is_syllabic, _SYLLABARY, _ALPHABET), _ALPHABET))
        return _Model(self._by_spelling(ngrams), ngrams)

    def _by_spelling(self, ngram_costs: Array) -> Array:
        first_letter = np.log(_ALPHABET / (1 - _LISTED_SHARE))
        return np.asarray(
            self.trigrams @ ngram_costs[: len(self.bigram_of)].astype(np.float32) + np.float32(first_letter)
        )


def _table(
    spelling: _Spelling, models: list[_Model], has_standard: bool, is_stored: Array, has_trigram: Array
) -> Languages:
    """Of the words that `is_stored` flags, the trigrams that `has_trigram` does, and their first bigrams."""
    has_ngram = np.concatenate([has_trigram, np.bincount(spelling.bigram_of, has_trigram) > 0])
    models = [*models[:RANDOM_LETTERS], spelling.random_letters(), *models[RANDOM_LETTERS:]]
    words, ngrams = (
        np.array([model.words[is_stored] for model in models]),
        np.array([model.ngrams[np.append(has_ngram, True)] for model in models]),
    )
    dialect = 1 / (1 + np.exp(np.minimum(1.5 * (words[POSTS] - words[STANDARD] + _DIALECT_NATS), 30)))
    words = np.minimum(words - words.min(axis=0), MOST_NATS)
    costs = np.concatenate([words, ngrams], axis=1) / NATS
    keys = scrambled(np.concatenate([spelling.word_hashes[is_stored], spelling.ngram_hashes[has_ngram]]))
    dialect = np.pad(dialect * DIALECT_STEPS, (0, ngrams.shape[1]))
    order = np.append(np.argsort(keys), len(keys))  # so that the rows do not tell which post came first
    accepted = np.isin(np.arange(len(models)), [POSTS, STANDARD] if has_standard else [POSTS])
    costs = np.ascontiguousarray(np.rint(costs).clip(0, 255).astype(np.uint8).T[order])
    return Languages(keys[order[:-1]], costs, dialect[order].astype(np.uint8), accepted, np.array(0.0))
