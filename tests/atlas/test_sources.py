"""What the atlas learns from besides posts, and what it must never learn from."""

import numpy as np
import pandas as pd
import pytest
import shapely

from isogloss.config.experiment import AtlasRecipe
from isogloss.errors import InputError
from isogloss.geo.area import Area
from isogloss.geo.boundaries import assemble_area, shipped_regions
from isogloss.models.atlas.settings import MORE_POSTS, WRITTEN_POSTS, Settings
from isogloss.models.atlas.sources import gather_sources, italian_regions
from isogloss.models.atlas.train import train_atlas
from isogloss.models.declaration import TrainingInputs
from isogloss.models.kinds.atlas_kind import KIND
from isogloss.posts.groups import Groups
from isogloss.posts.placing import place_posts
from isogloss.posts.read import read_posts
from isogloss.posts.sample import SAMPLE
from isogloss.text.reader import Reading

pytestmark = pytest.mark.usefixtures("few_languages")

PLAIN = AtlasRecipe(cells=24, shipped=False)


def invented_posts(italy, texts, regions):
    points = italy.centres[italy.region_indices(regions)]
    return pd.DataFrame(
        {"text": texts, "region": regions, "latitude": points[:, 0], "longitude": points[:, 1]}
    )


def test_words_of_dialect_text_locate_posts_that_no_training_post_could(italy):
    random = np.random.default_rng(0)
    words = pd.DataFrame({"region": ["Veneto", "Sicilia"] * 150, "count": 5})
    words["word"] = ["".join(random.choice(list("bdfgklaeiou"), 8)) for _ in range(len(words))]
    posts = invented_posts(italy, "oggi " + words["word"], words["region"])
    model = train_atlas(posts[:200], None, italy, PLAIN, "mean_km", words)
    assert model.predict(posts["text"][200:])["region"].tolist() == posts["region"][200:].tolist()


def test_a_town_that_no_post_names_still_pulls_towards_itself(italy):
    towns = italy.towns[~italy.towns["name"].str.contains(r"\W")][:150]
    regions = np.take(italy.regions, italy.locate(towns[["latitude", "longitude"]].to_numpy())[0])
    posts = towns.assign(text="qui a " + towns["name"], region=regions)
    known = posts[~posts["name"].isin(["Palermo", "Trieste"])]
    model = train_atlas(known, None, italy, AtlasRecipe(cells=40), "median_km")
    found = model.predict(["qui a Palermo", "qui a Trieste"])
    assert found["region"].tolist() == ["Sicilia", "Friuli-Venezia Giulia"]


def test_dev_posts_are_never_counted(italy):
    train = invented_posts(italy, [f"ciao {'ba' * number}" for number in range(40)], ["Lazio", "Veneto"] * 20)
    dev = invented_posts(italy, ["жжж"] * 10, ["Sardegna"] * 10)
    assert not train_atlas(train, dev, italy, PLAIN, "mean_km").predict(["жжж"])["evidence"].item()


@pytest.mark.parametrize("own_posts", [0, 60])
def test_the_samples_dev_and_test_posts_stay_unseen(italy, own_posts):
    own = invented_posts(italy, [f"post {number}" for number in range(own_posts)], ["Lazio"] * own_posts)
    listed = pd.concat([read_posts(SAMPLE / "train.tsv", italy), own])
    sources = gather_sources(listed, italy, Reading(), None, True, Settings())
    posts = sources.posts
    texts = pd.concat([posts["text"], *(source.table["text"] for source in sources.others)])
    assert not read_posts([SAMPLE / "dev.tsv", SAMPLE / "test.tsv"])["text"].isin(texts).any()
    assert texts[texts.isin(listed["text"])].is_unique  # or a held-out post would be counted after all
    assert len(posts) == (own_posts or len(listed))


def test_a_post_from_abroad_leaves_italy_s_regions_their_shipped_posts_and_words():
    posts = read_posts(SAMPLE / "dev.tsv").assign(region=None)
    posts.loc[0, ["latitude", "longitude"]] = 48.14, 11.58
    placed = place_posts(posts)
    assert "Bayern" in placed.area.regions
    written, words, _ = gather_sources(placed.posts, placed.area, Reading(), None, True, Settings()).others
    assert len(written.table) > 16_000
    assert set(written.table["region"]) == set(words.table["region"]) == set(placed.area.regions) - {"Bayern"}
    assert KIND.adds_model_written_text(TrainingInputs(AtlasRecipe(), placed.posts, placed.area))


def test_a_namesake_of_an_italian_region_gets_nothing_from_it(italy):
    shapes = [shapely.box(1, 45, 2, 46), shapely.box(2, 45, 3, 46)]
    france = assemble_area("France", pd.DataFrame({"name": ["Marche", "Auvergne"], "geometry": shapes}))
    assert not italian_regions(france) and not italian_regions(Area.of_labels(france.regions))
    assert italian_regions(Area.of_labels(["marche", "Lazio", "Ticino"])) == {
        "Marche": "marche",
        "Lazio": "Lazio",
    }
    assert set(italian_regions(italy)) == set(shipped_regions("italy")["name"])


def test_no_further_post_reads_like_one_of_the_sample_and_each_lies_in_its_region(italy):
    sample, more = read_posts(WRITTEN_POSTS), read_posts(MORE_POSTS)
    known, further = Groups.of_parts(sample, more)
    assert further.is_new_to(known).all()
    located = np.take(italy.regions, italy.locate(more[["latitude", "longitude"]].to_numpy())[0])
    assert np.mean(located == more["region"]) > 0.995  # the outlines are coarse


@pytest.mark.parametrize(("first", "count"), [(100, 100), (0, 200)])
def test_a_few_posts_words_do_not_point_away_from_their_own_labels(italy, first, count):
    posts = read_posts(SAMPLE / "dev.tsv")[first : first + count].assign(latitude=np.nan, longitude=np.nan)
    model = train_atlas(posts, None, Area.of_labels(italy.regions), AtlasRecipe(), "mean_km")
    assert (model.predict(posts["text"])["region"] == posts["region"]).mean() > 0.7


def test_posts_of_only_masks_are_refused(italy):
    posts = invented_posts(italy, ["[URL] " * number for number in range(8)], ["Lazio", "Veneto"] * 4)
    with pytest.raises(InputError, match="hold no words"):
        train_atlas(posts, None, italy, PLAIN, "mean_km")


def test_two_posts_copied_with_other_numbers_are_refused(italy):
    texts = [f"{word} {number}" for number in range(40) for word in ("daje", "ciò")]
    with pytest.raises(InputError, match="at least 5 different"):
        train_atlas(invented_posts(italy, texts, ["Lazio", "Veneto"] * 40), None, italy, PLAIN, "mean_km")


@pytest.mark.parametrize("count", [5, 10, 20])
def test_one_post_in_each_region_is_not_learned_backwards(italy, count):
    random = np.random.default_rng(0)
    texts = ["".join(random.choice(list("bdfgklaeiou"), 6)) + " 1" for _ in range(count)]
    posts = invented_posts(italy, texts, list(italy.regions[:count]))
    found = train_atlas(posts, None, italy, PLAIN, "mean_km").predict(texts)
    assert (found["confidence"] * (found["region"] != posts["region"])).mean() < 0.3


def test_a_handful_of_posts_with_no_dialect_gives_no_confidence(italy):
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice(list("abcdefghijklmnop"), 6)) for _ in range(330)]
    posts = invented_posts(italy, texts, random.choice(["Lazio", "Veneto", "Sicilia", "Puglia"], len(texts)))
    found = train_atlas(posts[:30], None, italy, PLAIN, "mean_km").predict(texts[30:])
    assert found["confidence"].mean() < 0.35  # chance is a quarter
