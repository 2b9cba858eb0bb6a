"""Noisy, foreign and standard texts, each with its right answer. The texts are model-written."""

import html
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from isogloss.config.experiment import AtlasRecipe
from isogloss.geo.area import Area
from isogloss.geo.boundaries import build_area
from isogloss.geo.distance import COORDINATES, haversine
from isogloss.models.atlas.train import train_atlas
from isogloss.posts.placing import place_posts
from isogloss.posts.read import read_posts
from isogloss.posts.reader_learning import learn_reader

BASE = "Ancuo no go voia de far gnente"


def restyled(first_capital, first_small):
    capitals = {ord("A") + at: first_capital + at for at in range(26)}
    return BASE.translate(capitals | {ord("a") + at: first_small + at for at in range(26)})


def test_the_base_is_venetian(atlas):
    [answer] = atlas.predict([BASE]).itertuples()
    assert answer.region == "Veneto" and answer.confidence > 0.7 and answer.dialect_score > 0.7


@pytest.mark.parametrize(
    ("noisy", "plain"),
    [
        (restyled(0x1D400, 0x1D41A), BASE),
        (restyled(0xFF21, 0xFF41), BASE),
        ("An\u00adcuo no go vo\u200bia de far gnen\u00adte", BASE),
        *[(f"{BASE} {more}", BASE) for more in ("ana@example.org", "www.example.org/a", "@ana@example.org")],
        (f"RT @name: {BASE}", BASE),
        (f'"{BASE}"', BASE),
        (html.escape(f'"{BASE} & l\'è"'), f"{BASE} & l'è"),
        ('"ciao"', "ciao"),
        ("Ancuoooo no go voiaaaa de far gnenteeee", BASE),
    ],
)
def test_noise_changes_nothing(atlas, noisy, plain):
    pd.testing.assert_frame_equal(atlas.predict([noisy]), atlas.predict([plain]), check_exact=True)


def test_double_letters_are_dialect(atlas):
    single, double = atlas.predict(["tuta bela", "tutta bella"])["confidence"]
    assert single > 0.5 > double


def test_the_rows_before_a_text_change_nothing(atlas):
    last = atlas.predict(["e me", "x", "x", "x", "a me"])[-1:].reset_index(drop=True)
    pd.testing.assert_frame_equal(last, atlas.predict(["a me"]), check_exact=True)


def test_threads_change_nothing(atlas, sample, monkeypatch):
    tables = []
    for threads in "12":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        tables.append(atlas.predict(sample["train"]["text"]))
    pd.testing.assert_frame_equal(*tables, check_exact=True)


@pytest.mark.parametrize(
    "text",
    [
        *["This is a test", "Mañana vamos a la playa con mis amigos", "kjqz wvbn plmx rrtz", ":-D"],
        *["Je ne sais pas quoi faire ce soir", "Wir gehen morgen ins Kino", "Где ты был вчера", "我喜欢喝茶"],
    ],
)
def test_foreign_text_and_gibberish_have_no_evidence(atlas, text):
    [answer] = atlas.predict([text]).itertuples()
    assert (answer.evidence, answer.confidence, answer.dialect_score) == (False, 0, 0)


def test_foreign_hashtags_do_not_make_a_post_foreign(atlas):
    assert atlas.predict(["daje regà #love #sunday #morning #friends #happy"])["evidence"].all()


def test_the_standard_language_is_from_nowhere(atlas):
    [answer] = atlas.predict(["Domani vado al mare con la mia famiglia."]).itertuples()
    assert (
        answer.evidence and answer.dialect_score < 0.3 and answer.confidence < 0.4 and answer.radius_km > 200
    )


def test_no_radius_ends_at_the_training_site(atlas, sample):
    assert atlas.predict(sample["test"]["text"])["radius_km"].min() > 5


def test_the_region_is_the_likeliest_unless_balanced(atlas, sample):
    usual, balanced = (atlas.predict(sample["test"]["text"], balanced=each) for each in (False, True))
    shares = usual.filter(regex="^p_")
    assert ("p_" + usual["region"]).tolist() == shares.idxmax(axis=1).tolist()
    assert ("p_" + balanced["region"]).tolist() == (
        shares.where(~usual["evidence"], shares * atlas.decoder.boosts, axis=0).idxmax(axis=1).tolist()
    )


def test_a_script_in_which_no_two_posts_share_a_word_is_learned():
    placed = place_posts(read_posts(Path(__file__).parent / "unspaced.tsv"))
    model = train_atlas(placed.posts, None, placed.area, AtlasRecipe(), "mean_km")
    found = model.predict([*placed.posts["text"], "This is a test"])
    assert found["evidence"].tolist() == [True] * 60 + [False]
    assert np.mean(found["region"][:60].to_numpy() == placed.posts["region"].to_numpy()) > 0.9


@pytest.mark.parametrize("first_letter", [0x10A0, 0x13A0, 0xA000, 0xA984, 0x12000, 0x13000])
def test_training_posts_are_not_foreign_in_any_script(first_letter):
    codes = first_letter + np.random.default_rng(first_letter).integers(20, size=(200, 15))
    texts = ["".join(map(chr, own)) for own in codes]
    reader = learn_reader(pd.DataFrame({"text": texts, "region": "a"}), Area.of_labels("a"))
    assert reader.judge(texts).evidence.all()


def test_the_language_test_keeps_no_letters_that_one_post_has(sample, italy):
    posts = sample["dev"][["text", "region"]]
    with_a_name = posts.assign(text=posts["text"].mask(posts.index == 0, posts["text"] + " ǂǁǂǁǃ"))
    before, after = (learn_reader(each, italy).languages.keys for each in (posts, with_a_name))
    assert after.tolist() == before.tolist()


def test_a_proverb_of_rare_words_is_not_foreign(atlas):
    [answer] = atlas.predict(["Xe pezo el tacon del buso"]).itertuples()
    assert answer.evidence and answer.region == "Veneto"


def real_atlas(folder, name, count=None):
    area = build_area(name)
    return train_atlas(read_posts(folder / "train.txt", area)[:count], None, area, AtlasRecipe(), "mean_km")


def test_two_scripts_are_read_alike(real_data):
    texts = ["Đe si, sjutra ću ti javiti, nijesam znao", "Ђе си, сјутра ћу ти јавити, нијесам знао"]
    found = real_atlas(real_data / "smg-bcms", "bcms", 20_000).predict(texts)
    assert found["region"].tolist() == ["Montenegro"] * 2
    assert found["p_Croatia"][1] < found["p_Croatia"][0]  # the script is a clue of its own


def test_region_and_point_agree_on_a_swiss_greeting(real_data):
    found = real_atlas(real_data / "smg-ch", "switzerland").predict(["Grüezi mitenand, wie gahts eu?"])
    assert found["region"].tolist() == ["Zürich"]
    assert haversine(found[COORDINATES], np.array([47.37, 8.54])) < 30
