"""What holds for a model of any kind: it keeps nobody's address, and says when it has no evidence."""

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from helpers.every_kind import SETTINGS, Trained
from helpers.land import make_posts, write_boundary

from isogloss.errors import InputError
from isogloss.geo.boundaries import build_area
from isogloss.geo.distance import COORDINATES
from isogloss.models.bag_of_words import word_hash
from isogloss.models.declaration import TrainingInputs
from isogloss.models.folder import load, save
from isogloss.models.kinds import kind_named, kind_names
from isogloss.models.trainer import train
from isogloss.posts.reader_learning import learn_reader
from isogloss.text.hashing import scrambled
from isogloss.text.reader import AS_WRITTEN
from isogloss.text.tokens import CUT

pytestmark = pytest.mark.xdist_group("promises")

NAMES = [*(kind for kind in kind_names() if kind != "transformer"), "region", "multitask"]
ADDRESSES = [
    "@qzarvik",
    "@jhulpog@fwexby.social",
    "xkrydd@cqyjux.org",
    "+39 333 7654321",
    "www.pfyqgj.org/kvxq",
]
ONE_POST, ONE_AUTHOR = "Glyxpufq", "Djofkcyq"
ADDRESS_PARTS = ["qzarvik", "@qzarvik", "jhulpog", "fwexby", "xkrydd", "cqyjux", "7654321", "pfyqgj", "kvxq"]
PLAIN = ["today the sea is very nice", "eekle is the house", "marra"]
FOREIGN = ["Завтра мы поедем на море с друзьями", "kjqz wvbn plmx rrtz", ":-D", "", "@qzarvik"]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """Many people in the west name the addresses. One names `ONE_AUTHOR` again and again."""
    posts = make_posts(360, 0).assign(author=[f"author {number % 90}" for number in range(360)])
    posts.loc[:90:3, "text"] += " " + " ".join(ADDRESSES)
    posts.loc[120, "text"] += f" {ONE_POST}"
    posts.loc[150:210:3, "text"] += f" {ONE_AUTHOR}"
    posts.loc[150:210:3, "author"] = "one author"
    folder = tmp_path_factory.mktemp("promises")
    return Trained(posts, make_posts(90, 1), build_area(write_boundary(folder)), folder)


def assert_alike(one, other, name):
    """A network's last digits depend on the shape of its batch."""
    tolerance = 0.02 if name in ("region", "multitask", "entropy_ensemble") else 1e-4
    one, other = one.reset_index(drop=True), other.reset_index(drop=True)
    pd.testing.assert_frame_equal(one, other, rtol=0, atol=tolerance)


@pytest.mark.parametrize("name", NAMES)
def test_order_and_batch_change_nothing(trained, name):
    texts = [*make_posts(12, 2)["text"], "e me", "x", "x", "a me", *FOREIGN]
    model = trained[name]
    together = model.predict(texts)
    assert_alike(model.predict(texts[::-1])[::-1], together, name)
    assert_alike(pd.concat([model.predict([text]) for text in texts]), together, name)


@pytest.mark.parametrize("name", NAMES)
def test_an_address_moves_no_prediction(trained, name):
    expected = trained[name].predict(PLAIN)
    for address in ADDRESSES:
        pd.testing.assert_frame_equal(
            trained[name].predict([f"{text} {address}" for text in PLAIN]), expected
        )


@pytest.mark.parametrize("name", ["atlas", "logreg", "knn"])
@pytest.mark.parametrize("planted", [ONE_POST, ONE_AUTHOR])
def test_a_name_that_one_person_used_moves_no_prediction(trained, name, planted):
    """Any unknown word makes a text look a little foreign, and so makes an atlas less sure."""
    neutral = " Kcypfujq" if name == "atlas" else ""
    found, expected = (
        trained[name].predict([text + word for text in PLAIN]).filter(regex="^p_|region|itude")
        for word in (f" {planted}", neutral)
    )
    assert_alike(found, expected, name)


def contents(folder):
    """Each file's bytes, with archives and tables unpacked."""
    for path in folder.rglob("*.*"):
        if path.suffix == ".npz":
            with np.load(path) as arrays:
                yield from ((path, array.tobytes()) for array in arrays.values())
        elif path.suffix == ".parquet":
            yield path, repr(pq.read_table(path).to_pydict()).encode()
        else:
            yield path, path.read_bytes()


def disguises(word):
    """The word in clear, and each of our hashes of it, as bytes and as digits."""
    hashed = AS_WRITTEN.tokens([word], CUT).hashes
    numbers = [form for value in (hashed, scrambled(hashed)) for form in (value.tobytes(), b"%d" % value[0])]
    spelled = [form.encode(code) for form in (word, word.lower()) for code in ("utf-8", "utf-32-le")]
    return [*spelled, *numbers, word_hash(word.lower()).encode()]


def held(folder, words):
    forms = {word: disguises(word) for word in words}
    return {
        (word, path.name)
        for path, content in contents(folder)
        for word in words
        if any(form in content for form in forms[word])
    }


@pytest.mark.parametrize("name", NAMES)
def test_no_file_holds_an_address_or_one_person_s_word(trained, name, tmp_path):
    save(trained[name], tmp_path / "model")
    assert not held(tmp_path / "model", [*ADDRESS_PARTS, ONE_POST, ONE_AUTHOR])
    if name in ("atlas", "logreg", "knn"):
        assert held(tmp_path / "model", ["wibble"]), "the search should find a word that many use"
    assert_alike(load(tmp_path / "model").predict(PLAIN), trained[name].predict(PLAIN), name)


def posts_with_a_name(how):
    """Posts of which the first eight have `ONE_AUTHOR`, from one person; and unlabelled texts."""
    posts = make_posts(200, 0).assign(author=[f"author {number % 50}" for number in range(200)])
    posts.loc[:7, "text"] += f" {ONE_AUTHOR}"
    posts.loc[:7, ["author", "region", *COORDINATES]] = "one author", "West", 45.5, 8.5
    quoted = posts["text"][0]
    if how == "no authors":
        posts["author"] = None
    elif how == "one deleted":
        posts.loc[7, ["author", "latitude"]] = None, 45.9
    elif how == "quoted":
        posts.loc[8:10, "text"] = [f"nice RT @x: {quoted}", f"RT @x: {quoted}…", f"> {quoted}\n\nvery nice"]
        posts.loc[11:13, "text"] = posts.loc[8:10, "text"].array + " house"
    return posts, make_posts(40, 3)[["text"]] + f" {ONE_AUTHOR}" if how == "unlabelled" else None


@pytest.mark.parametrize("how", ["no authors", "one deleted", "quoted", "unlabelled"])
@pytest.mark.usefixtures("few_languages")
def test_nobody_else_seems_to_use_one_person_s_word(trained, how, tmp_path, monkeypatch):
    monkeypatch.setattr("isogloss.models.atlas.train.is_worth_self_training", lambda *_: True)
    posts, unlabelled = posts_with_a_name(how)
    reader = learn_reader(posts, trained.area)
    for kind in ("atlas", "logreg", "knn"):
        recipe = kind_named(kind).recipe_class()(**SETTINGS.get(kind, {}))
        model = train(TrainingInputs(recipe, posts, trained.area, reader=reader, unlabelled=unlabelled))
        save(model, tmp_path / kind)
        assert held(tmp_path / kind, ["wibble"]) and not held(tmp_path / kind, [ONE_AUTHOR])


@pytest.mark.usefixtures("few_languages")
def test_one_point_for_each_region_is_no_person_and_training_says_so(trained, caplog):
    posts = make_posts(90, 0)
    posts[COORDINATES] = posts.groupby("region")[COORDINATES].transform("first")
    model = train(TrainingInputs(kind_named("logreg").recipe_class()(), posts, trained.area))
    assert model.predict(["wibble", "mumbo"])["region"].tolist() == ["West", "Middle"]
    assert "too few different points" in caplog.text


def test_one_person_s_located_posts_are_refused_unless_handles_are_read(trained):
    posts = make_posts(30, 0).assign(author="ana")
    with pytest.raises(InputError, match="Every post has the same author"):
        learn_reader(posts, trained.area)
    assert learn_reader(posts, trained.area, handles=True).reading.handles


@pytest.mark.parametrize("name", NAMES)
def test_foreign_text_has_no_evidence_but_keeps_its_region_and_point(trained, name):
    table = trained[name].predict([PLAIN[1], *FOREIGN])
    assert table["evidence"].tolist() == [True] + [False] * len(FOREIGN)
    assert table[["region", *COORDINATES]].notna().all(axis=None)
    if "confidence" in table:
        assert table["confidence"][0] > 0 and not table["confidence"][1:].any()


@pytest.mark.parametrize("name", ["logreg", "knn", "multitask"])
def test_the_papers_methods_answer_foreign_text_as_their_guess_does(trained, name):
    texts = [f"{FOREIGN[0]} {FOREIGN[0]} {word}" for word in ("wibble", "eekle")]
    table, guess = trained[name].predict(texts), trained[name].guess(texts)
    assert not table["evidence"].any()
    if guess.points is not None:
        np.testing.assert_allclose(table[COORDINATES], guess.points)
    if guess.region_probabilities is not None:
        assert table["region"].tolist() == [
            trained.area.regions[at] for at in guess.region_probabilities.argmax(1)
        ]
