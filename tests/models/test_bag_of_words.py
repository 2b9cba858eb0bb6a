import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

from isogloss.geo.distance import COORDINATES, haversine
from isogloss.models.bag_of_words import BagOfWords
from isogloss.models.kinds.knn_kind import Neighbours
from isogloss.models.kinds.logreg_kind import WordRegression
from isogloss.text.reader import AS_WRITTEN, Reading

TEXTS = st.lists(st.text(st.characters(exclude_categories=["Cs"]) | st.sampled_from("aAb_ 1'\n")), max_size=6)
# Two ways to say "where are you going today?", which share some words.
SCRIPTS = {
    "Hindi": ["आज तुम कहाँ जा रहे हो", "आज तुम किधर जा रेले हो"],
    "Tamil": ["இன்று எங்கே போகிறாய்", "இன்று எங்க போறே"],
    "Thai": ["วันนี้คุณจะไปไหน", "มื้อนี้เจ้าสิไปไส"],
    "Chinese": ["你今天去哪里", "你今日去邊度"],
    "Arabic": ["أَيْنَ تَذْهَبُ الْيَوْمَ", "وِينْ رَايِحْ الْيَوْمَ"],
}


@given(TEXTS, TEXTS)
@example(["İstanbul ΟΔΟΣ ⅫⅫ ⁜ कहाँ ไปไหน 哪里 é́a ǅa x² @a_b l'ora https://t.co/x ⒶⒷ"], ["οδος stanbul"])
def test_text_as_written_is_counted_as_scikit_learn_does(seen, new):
    seen, new, theirs = [*seen, "word"], [*new, *seen, ""], CountVectorizer()
    bag, counts = BagOfWords.fit(seen, AS_WRITTEN, None)
    assert np.array_equal(counts.toarray(), theirs.fit_transform(seen).toarray())
    assert bag.words == theirs.get_feature_names_out().tolist()
    assert np.array_equal(bag.count(new, AS_WRITTEN).toarray(), theirs.transform(new).toarray())


@pytest.mark.parametrize("script", ["Hindi", "Tamil", "Arabic"])
def test_combining_marks_are_parts_of_words(script):
    text = SCRIPTS[script][0]
    assert BagOfWords.fit([text], Reading(), None)[0].words == sorted(text.split())


def test_unspaced_scripts_give_pairs_of_letters():
    words = BagOfWords.fit(["去哪里", "ไปนี้"], Reading(), None)[0].words
    assert set(words) == {"去哪", "哪里", "ไป", "ปนี้"}


@pytest.mark.parametrize("kind", [WordRegression, Neighbours])
@pytest.mark.parametrize("script", SCRIPTS)
def test_dialects_are_told_apart_in_any_script(italy, kind, script):
    places = [("Lazio", 41.9, 12.5), ("Veneto", 45.5, 11.9)]
    rows = [
        (f"{text} {filler * 2}", *place)
        for filler in "abcdef"
        for text, place in zip(SCRIPTS[script], places, strict=True)
    ]
    table = kind.fit(pd.DataFrame(rows, columns=["text", "region", *COORDINATES]), italy).predict(
        SCRIPTS[script]
    )
    assert table["region"].tolist() == ["Lazio", "Veneto"]


def crowd():
    """Twelve people in Rome say `daje`, and twelve in Venice `ostrega`."""
    rows = [
        (f"{word} {filler * 2}", f"{region} {filler}", region, latitude, 12.4)
        for filler in "abcdefghijkl"
        for word, region, latitude in [("daje", "Lazio", 41.9), ("ostrega", "Veneto", 45.5)]
    ]
    return pd.DataFrame(rows, columns=["text", "author", "region", *COORDINATES])


@pytest.mark.parametrize("kind", [WordRegression, Neighbours])
@pytest.mark.parametrize("flood", ["one author", "one template"])
def test_a_flood_of_posts_does_not_outvote_everybody(italy, kind, flood):
    numbers = range(300)
    texts = [f"daje aa w{chr(97 + number % 26)}{chr(97 + number // 26)}" for number in numbers]
    more = pd.DataFrame({"text": texts, "author": "prolific"})
    if flood == "one template":
        more = pd.DataFrame({"text": [f"daje aa {n}" for n in numbers], "author": map(str, numbers)})
    posts = pd.concat([crowd(), more.assign(region="Sicilia", latitude=37.5, longitude=14.0)])
    answer = kind.fit(posts, italy).predict(["daje bb", "daje"])
    assert "Sicilia" not in set(answer["region"])


def test_a_vocabulary_loses_the_words_that_it_took_from_one_author(italy):
    posts = crowd()
    posts.loc[0, "text"] += " zorblat"
    sources = {"daje": "posts", "zorblat": "posts", "mortacci": "wikipedia"}
    vocabulary = pd.DataFrame({"region": "Lazio", "word": list(sources), "source": list(sources.values())})
    assert WordRegression.fit(posts, italy, vocabulary).vocabulary["word"].tolist() == ["daje", "mortacci"]


def test_knn_keeps_no_word_in_clear_no_exact_point_and_not_the_posts_order(sample, italy):
    posts = sample["train"][:300]
    model, other = (Neighbours.fit(rows, italy) for rows in (posts, posts[::-1]))
    assert np.array_equal(model.points, other.points) and not (model.counts != other.counts).nnz
    assert not set(model.bag.words) & set(" ".join(posts["text"]).lower().split())
    gaps = haversine(model.points[:, None], posts[COORDINATES].to_numpy()).min(axis=1)
    assert np.median(gaps) > 0.5 and gaps.max() < 4


def test_posts_that_share_no_word_give_the_prior(italy):
    posts = crowd()[:3].assign(text=["uno", "due", "tre"], author=None)
    assert WordRegression.fit(posts, italy).predict(["due"])["p_Lazio"][0] == pytest.approx(2 / 3)
    assert Neighbours.fit(posts, italy).predict(["due"])["latitude"][0] == pytest.approx(43.1, abs=0.05)
