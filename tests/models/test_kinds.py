"""The declarations of the kinds, and the cards that are made from them."""

import subprocess
import sys

import numpy as np
import pytest
from helpers.land import make_posts, write_boundary

import isogloss
from isogloss.config.experiment import AtlasRecipe
from isogloss.config.neural import TransformerRecipe
from isogloss.dialects.finding import atlas_of
from isogloss.errors import InputError
from isogloss.evaluation.scores import evaluate
from isogloss.geo.boundaries import build_area
from isogloss.models.atlas.model import MapModel
from isogloss.models.atlas.settings import SHIPPED_WORDS
from isogloss.models.catalogue import has_model_written_words, load_experiment
from isogloss.models.declaration import Output, TrainingInputs
from isogloss.models.folder import save
from isogloss.models.kinds import kind_named, kind_names
from isogloss.models.trainer import train
from isogloss.text.reader import Reader, Reading

pytestmark = pytest.mark.usefixtures("few_languages")

KINDS = [kind for kind in kind_names() if kind != "transformer"]


def imported_by(code):
    code = f"import sys\n{code}\nprint(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def plain(kind, posts, area, dev=None):
    return train(TrainingInputs(kind_named(kind).recipe_class()(), posts, area, dev))


@pytest.mark.parametrize("name", KINDS)
def test_a_model_gives_what_its_kind_declares(models, name):
    model = models[name]
    guess = model.guess(["daje"])
    found = {
        Output.REGIONS: guess.region_probabilities is not None,
        Output.POINTS: guess.points is not None,
        Output.MAPS: isinstance(model, MapModel),
        Output.EXPLANATIONS: atlas_of(model) is not None,
    }
    assert model.card.gives == [output for output, given in found.items() if given]
    assert type(model) is kind_named(name).model_class() and model.kind == kind_named(name).name == name


@pytest.mark.parametrize("name", ["atlas", "centroid", "knn"])
def test_loading_imports_only_its_own_kind(models, tmp_path, name):
    save(models[name], tmp_path / "model")
    code = f"import isogloss; isogloss.load({str(tmp_path / 'model')!r}).predict(['daje'])"
    assert not imported_by(code) & {"sklearn", "torch", "pydantic"}


@pytest.mark.parametrize("name", KINDS)
def test_a_card_s_scores_are_the_scorer_s(models, sample, name):
    dev = sample["dev"]
    expected = evaluate(dev, models[name].predict(dev["text"]))
    assert models[name].card.dev_scores == pytest.approx(expected, abs=0.0051)
    assert models[name].card.dev_scores["macro_f1"] == round(expected["macro_f1"], 4)


def test_an_ensemble_s_card_owns_up_to_its_members(models):
    card = models["rectified"].card
    assert (card.training_posts, card.seed, card.learned_from_dev) == (400, None, False)
    assert "its square of about 5 km" in card.markdown()
    assert list(models["stack"].card.gives_away) == ["stack", "logreg", "atlas", "knn"]
    assert "flatter" in models["stack"].card.markdown() and "flatter" not in card.markdown()


def test_a_card_says_how_the_model_reads_and_so_what_it_gives_away(models, sample, italy):
    card = models["knn"].card
    assert (card.reads_handles, card.reads_place_names, card.standard_language) == (False, True, "it")
    assert "phone numbers: no" in card.markdown() and "exact point" not in card.markdown()

    reader = Reader(Reading(handles=True, hidden_places=["Roma"]))
    knn = train(TrainingInputs(kind_named("knn").recipe_class()(), sample["dev"], italy, reader=reader))
    recipe = kind_named("rectified").recipe_class()(base="knn")
    for model in (knn, train(TrainingInputs(recipe, sample["dev"], italy, members=[knn]))):
        assert (model.card.reads_handles, model.card.reads_place_names) == (True, False)
        for words in ("phone numbers: yes", "baseline as published", "exact point", "language: none"):
            assert words in model.card.markdown()


def test_model_written_text_is_told_from_a_user_s(sample, italy, tmp_path):
    own = sample["dev"][:60].assign(text=[f"parola{number} mia" for number in range(60)])
    assert plain("centroid", sample["dev"], italy).card.model_written
    assert not plain("centroid", own, italy, dev=sample["dev"]).card.model_written
    for shipped in (True, False):
        atlas = train(TrainingInputs(AtlasRecipe(cells=20, shipped=shipped), own, italy))
        assert atlas.card.model_written is shipped
    elsewhere = build_area(write_boundary(tmp_path))
    assert not train(TrainingInputs(AtlasRecipe(cells=3), make_posts(30, 0), elsewhere)).card.model_written


def test_model_written_words_are_followed_through_the_lexicon():
    experiment = load_experiment({"lexicon": {"files": [{"path": str(SHIPPED_WORDS)}]}})
    assert {name for name in experiment.run if has_model_written_words(experiment, name)} == {
        *["contrastive", "logreg_lexicon", "entropy_ensemble", "continuous", "beyond_boundaries"],
        *["atlas", "stack"],
    }
    assert not has_model_written_words(load_experiment({"lexicon": {"files": []}}), "contrastive")


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("/home/ada/bert", "bert"),
        ("../ada/bert/", "bert"),
        ("home/ada/bert", "bert"),
        ("hub/bert", "hub/bert"),
    ],
)
def test_a_card_names_no_folder_of_the_user_s(models, sample, italy, given, shown):
    recipe = kind_named("rectified").recipe_class()(base=given)
    model = train(TrainingInputs(recipe, sample["dev"], italy, members=[models["centroid"]]))
    assert model.card.recipe == {"kind": "rectified", "base": shown}


def test_training_twice_writes_the_same_card(sample, italy, tmp_path):
    for name in ("one", "other"):
        save(plain("centroid", sample["train"], italy, sample["dev"]), tmp_path / name)
    for file in ("README.md", "model.json"):
        assert (tmp_path / "one" / file).read_bytes() == (tmp_path / "other" / file).read_bytes()


def test_a_card_that_its_owner_added_to_still_loads(models, tmp_path):
    save(models["rectified"], tmp_path / "model")
    (tmp_path / "model" / "README.md").write_text("Cite me.")
    assert isogloss.load(tmp_path / "model").card == models["rectified"].card


def test_a_recipe_that_needs_points_is_refused_without_them(sample, italy):
    posts = sample["dev"].assign(latitude=np.nan, longitude=np.nan)
    with pytest.raises(InputError, match="needs training posts with coordinates"):
        train(TrainingInputs(TransformerRecipe(head="point", encoder="any"), posts, italy))
