"""The atlas on made-up corpora whose truth is known: authors, reposts, lengths, and unlabelled text."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

from isogloss.config.experiment import AtlasRecipe
from isogloss.geo.area import Area
from isogloss.geo.cells import build_cells
from isogloss.geo.distance import COORDINATES, haversine
from isogloss.models.atlas.decoder import Decoder
from isogloss.models.atlas.settings import Settings
from isogloss.models.atlas.train import train_atlas
from isogloss.models.atlas.validation import Form
from isogloss.posts.placing import place_posts
from isogloss.posts.read import read_posts
from isogloss.posts.reader_learning import learn_reader
from isogloss.text.standard import word_list

COUNTS_ALONE = Settings(embedding_epochs=0)
PLAIN = AtlasRecipe(cells=30, shipped=False)


def words(count, seed):
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    return np.array(["".join(word) for word in np.random.default_rng(seed).choice(syllables, (count, 4))])


COMMON, REGIONAL, FAVOURITE = words(200, 0), words(400, 1).reshape(20, 20), words(150, 2)


def posts_of(italy, authors, seed):
    """Ten posts by each author, who has pet words, and now and then uses one of their region's."""
    random, rows = np.random.default_rng(seed), []
    towns = italy.towns[:300].sample(authors, replace=True, random_state=seed)[COORDINATES].to_numpy()
    for author, (point, region) in enumerate(zip(towns, italy.locate(towns)[0], strict=True)):
        pets = random.choice(FAVOURITE, 3)
        for _ in range(10):
            speaks_as = region if random.random() < 0.25 else random.integers(20)
            text = " ".join(
                [*random.choice(COMMON, 4), *random.choice(pets, 2), random.choice(REGIONAL[speaks_as])]
            )
            rows.append((text, italy.regions[region], *point, f"{seed}-{author}"))
    return pd.DataFrame(rows, columns=["text", "region", *COORDINATES, "author"])


def timelines(posts):
    return posts.groupby("author").agg({"text": " ".join, **dict.fromkeys(["region", *COORDINATES], "first")})


def assert_promises_hold(model, posts):
    found = model.predict(posts["text"])
    assert np.mean(haversine(found[COORDINATES], posts[COORDINATES]) <= found["radius_km"]) == pytest.approx(
        0.8, abs=0.09
    )
    assert found["confidence"].mean() == pytest.approx((found["region"] == posts["region"]).mean(), abs=0.07)


def log_loss(model, posts):
    shares = model.predict(posts["text"])
    return -np.mean([np.log(shares[f"p_{region}"].iloc[row]) for row, region in enumerate(posts["region"])])


@pytest.mark.parametrize("shape", ["posts", "timelines", "reposts"])
@pytest.mark.usefixtures("few_languages")
def test_promises_hold_for_new_authors_at_every_length(italy, shape):
    train, new = posts_of(italy, 600, 1), posts_of(italy, 600, 2)
    reposts = train.assign(text=train["text"] + " https://example.org/a", author=None)
    train = {"posts": train, "timelines": timelines(train), "reposts": pd.concat([train, reposts])}[shape]
    model = train_atlas(train, None, italy, PLAIN, "mean_km")
    for posts in (new, timelines(new)):
        assert_promises_hold(model, posts)


@pytest.mark.usefixtures("few_languages")
def test_a_prolific_author_does_not_outvote_the_rest(italy):
    train = posts_of(italy, 200, 1)
    bot = posts_of(italy, 200, 3).assign(author="bot", region="Molise", latitude=41.56, longitude=14.66)
    model = train_atlas(pd.concat([train, bot]), None, italy, PLAIN, "mean_km")
    assert model.predict(posts_of(italy, 50, 2)["text"])["p_Molise"].mean() < 0.05


def labelled_speech(seed, known, count=400):
    """With the chance `known`, a text has a word that training knows. New speakers add their own."""
    random = np.random.default_rng(seed)
    labels = random.integers(2, size=count)
    texts = [
        " ".join([*random.choice(COMMON, 3), *random.choice(REGIONAL[label], int(random.random() < known))])
        + ("" if known == 1 else f" {' '.join(random.choice(REGIONAL[2 + label], 2))}")
        for label in labels
    ]
    return pd.DataFrame(
        {"text": texts, "region": np.take(["a", "b"], labels), "latitude": np.nan, "longitude": np.nan}
    )


def test_unlabelled_text_teaches_new_speakers_words():
    area, train, pool, new = (
        Area.of_labels("ab"),
        labelled_speech(0, 1),
        labelled_speech(1, 0.5),
        labelled_speech(2, 0),
    )
    foreign = pd.DataFrame(
        {"text": [f"the weather is fine in town number {word}" for word in ("one", "two") * 50]}
    )
    alone, adapted = (
        train_atlas(train, None, area, PLAIN, "mean_km", unlabelled=more).predict(["weather", *new["text"]])
        for more in (None, pd.concat([pool[["text"]], foreign]))
    )
    right = [
        np.mean(found["region"][1:].to_numpy() == new["region"].to_numpy()) for found in (alone, adapted)
    ]
    assert right[0] < 0.65 and right[1] > 0.9
    assert not adapted["evidence"][0]


def test_unlabelled_text_is_left_out_where_it_hurts(caplog):
    """The pool's texts join each label's known words to the other label's, which misleads counting."""
    area, train, new = Area.of_labels("ab"), labelled_speech(0, 1), labelled_speech(2, 1)
    random = np.random.default_rng(0)
    pool = [
        " ".join([*random.choice(REGIONAL[0], 3), *random.choice(REGIONAL[1], 2), *random.choice(COMMON, 2)])
        for _ in range(6000)
    ]
    trained = partial(train_atlas, train, None, area, PLAIN, "mean_km", settings=COUNTS_ALONE)
    alone = trained()
    with caplog.at_level("INFO"):
        adapted = trained(unlabelled=pd.DataFrame({"text": pool}))
    assert "left out" in caplog.text
    assert adapted.table.keys.tolist() == alone.table.keys.tolist()
    pd.testing.assert_frame_equal(adapted.predict(new["text"]), alone.predict(new["text"]))


@pytest.mark.usefixtures("few_languages")
def test_unlabelled_texts_do_not_confirm_their_own_guesses(italy):
    train, new = posts_of(italy, 300, 1), posts_of(italy, 400, 2)
    alone, adapted = (
        train_atlas(train, None, italy, PLAIN, "mean_km", unlabelled=more) for more in (None, new)
    )
    assert_promises_hold(adapted, new)
    assert log_loss(adapted, new) < log_loss(alone, new) + 0.02


def test_the_labels_of_held_out_posts_do_not_come_back_through_unlabelled_text(caplog):
    """Labels are random, so nothing can help. But the pool repeats each author's own word."""
    random, authors = np.random.default_rng(0), words(1500, 3)
    texts = pd.Series([" ".join([own, *random.choice(COMMON, 4)]) for own in np.tile(authors, 5)])
    posts = pd.DataFrame({"author": authors, "region": random.choice(["a", "b"], len(authors))})
    train = pd.concat([posts, posts], ignore_index=True).assign(text=texts, latitude=np.nan, longitude=np.nan)
    with caplog.at_level("INFO"):
        pool = texts[len(train) :].to_frame("text")
        train_atlas(train, None, Area.of_labels("ab"), PLAIN, "mean_km", unlabelled=pool)
    assert "left out" in caplog.text


def test_dev_posts_of_few_authors_are_scored_as_new_posts_will_be(real_data, monkeypatch):
    """They fill the quota of posts that set the weights, which must not then come from timelines alone."""
    placed, judged = place_posts(read_posts(real_data / "wenker/train.tsv.gz")), []
    eighth = placed.posts["author"].factorize()[0] % 8
    train, dev = placed.posts[eighth < 2], placed.posts[eighth == 7]
    monkeypatch.setattr(Decoder, "fit", lambda *given, fit=Decoder.fit: judged.extend(given) or fit(*given))
    model = train_atlas(train, dev, placed.area, AtlasRecipe(), "mean_km")
    _, cells, maps, trials, *_ = judged
    rows = np.flatnonzero((trials.forms == Form.POST) & pd.Index(trials.texts).isin(dev["text"]))
    allowed = cells.allowed(trials.points[rows], trials.regions[rows])
    afterwards = model.maps([*trials.texts[rows]])[0]
    assert np.log(afterwards[allowed] / maps.probabilities[rows][allowed]).mean() < 0.2


def test_cells_follow_the_data(italy):
    random = np.random.default_rng(0)
    survey = italy.mask.centres(random.permutation(np.argwhere(italy.mask.land))[:2000])
    cities = italy.towns[COORDINATES].to_numpy()[random.integers(20, size=2000)] + random.normal(
        0, 0.02, (2000, 2)
    )
    dense, few = (len(build_cells(italy, points, italy.locate(points)[0])) for points in (survey, cities))
    assert dense > 250 and few == 128


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("nb", "Jeg vet ikke hva jeg skal gjøre, men det blir sikkert veldig bra likevel"),
        ("fil", "Hindi ko alam kung ano ang gagawin natin bukas pero masaya ako"),
        ("hi", "मुझे नहीं पता कि कल क्या करना है लेकिन मैं बहुत खुश हूँ"),
        ("sh", "Не знам шта ћу сутра да радим, али биће добро"),
        (None, "Ez dakit bihar zer egingo dudan, baina pozik nago"),
    ],
)
def test_the_standard_language_comes_from_the_posts(code, text):
    posts, area = pd.DataFrame({"text": [text], "region": "a"}), Area.of_labels("a")
    assert learn_reader(posts, area).standard == code
    assert learn_reader(posts, area, standard="no").standard == "nb"


@pytest.mark.parametrize(
    ("code", "own", "other"),
    [
        ("sh", "Не знам шта ћу сутра да радим", "Я не знаю, что делать сегодня"),
        ("el", "Ο φίλος της είναι καλός άνθρωπος", "kjqz wvbn plmx rrtz"),
        ("de", "Die große Straße ist weiß", "This is a test"),
    ],
)
def test_a_small_corpus_knows_its_standard_language_from_others(code, own, other):
    listed, random = word_list(code, 3000), np.random.default_rng(0)
    drawn = random.choice(listed.words, (40, 10), p=listed.frequencies / listed.frequencies.sum())
    posts = pd.DataFrame({"text": [*map(" ".join, drawn)], "region": "a"})
    evidence, dialect_scores = learn_reader(posts, Area.of_labels("a"), standard=code).judge([own, other])
    assert evidence.tolist() == [True, False] and dialect_scores[0] < 0.2
