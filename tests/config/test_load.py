import json
from functools import reduce

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from isogloss.config.experiment import first_seed, needed_methods
from isogloss.errors import InputError
from isogloss.files import ROOT
from isogloss.models.catalogue import load_experiment

MINE = {"name": "mine", "area": "switzerland", "data": {"train": __file__}}


def mine(**changes):
    return load_experiment(MINE | changes)


def test_with_no_config_the_sample_runs_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sample = load_experiment({})
    assert (sample.name, sample.area) == ("sample", "italy")
    assert sample.data.dev == [str(ROOT / "resources/sample/dev.tsv")]
    assert sample.methods["multitask"].encoder == "tiny"
    assert load_experiment({"run": "atlas"}).data == sample.data


def test_nothing_of_the_sample_reaches_another_experiment():
    load_experiment({})
    experiment = mine()
    assert not any(word in experiment.model_dump_json() for word in ("resources", "tiny", "italy"))
    assert (experiment.data.dev, experiment.data.test, experiment.lexicon.files) == ([], [], [])
    assert experiment.run == ["most_frequent", "centroid", "atlas"]
    recipe = experiment.methods["contrastive"]
    assert (recipe.training.epochs, recipe.training.learning_rate, recipe.contrastive.epochs) == (
        10,
        5e-5,
        10,
    )
    assert experiment.threads == 8


@pytest.mark.parametrize("key", ["name", "data"])
def test_the_sample_fills_no_gap(key):
    with pytest.raises(InputError, match=f"needs the key '{key}'"):
        load_experiment({name: value for name, value in MINE.items() if name != key})


@pytest.mark.parametrize(
    ("written", "area"), [("NO", "NO"), ("[SE, NO]", "SE,NO"), ("DE,AT", "DE,AT"), ("null", None)]
)
def test_an_area_as_yaml_reads_it(written, area):
    assert load_experiment(MINE | {"run": "atlas"} | yaml.safe_load(f"area: {written}")).area == area


@pytest.mark.parametrize(
    ("posts", "has_centroid"),
    [
        ("text,lat,lon\nciao,41.9,12.5\n", True),
        ("text,region\nciao,A\n", False),
        ("text,region,lat,lon\nciao,A,,\n", False),
        ("", False),
    ],
)
def test_with_no_area_the_default_methods_suit_the_posts(tmp_path, posts, has_centroid):
    (tmp_path / "posts.csv").write_text(posts)
    given = {"name": "mine", "data": {"train": str(tmp_path / "posts.csv")}}
    assert load_experiment(given).run == ["most_frequent", *["centroid"] * has_centroid, "atlas"]
    assert load_experiment(given | {"run": "centroid"}).run == ["centroid"]


def test_what_was_given_is_left_as_it_is():
    given = MINE | {"scale": 0.1, "methods": {"a": {"like": "contrastive", "search": True}}}
    before = json.dumps(given)
    load_experiment(given)
    assert json.dumps(given) == before


def test_a_method_s_own_settings_win_over_the_shared_ones():
    methods = mine(
        seed=7,
        encoder="a/b",
        training={"epochs": 3, "batch_size": 8},
        contrastive={"epochs": 2, "temperature": 0.5},
        methods={"contrastive": {"training": {"epochs": 4}, "contrastive": {"epochs": 6}, "encoder": "c/d"}},
    ).methods
    own, other = methods["contrastive"], methods["multitask"]
    assert (own.encoder, own.training.epochs, own.training.batch_size, own.seed) == ("c/d", 4, 8, 7)
    assert (own.contrastive.epochs, own.contrastive.temperature, own.augment) == (6, 0.5, True)
    assert (other.encoder, other.training.epochs, other.contrastive) == ("a/b", 3, None)


def test_like_inherits_through_a_chain_and_changes_no_parent():
    methods = mine(
        methods={
            "b": {"like": "a", "training": {"epochs": 2}},
            "a": {"like": "geobert_grid", "places": {"divisions": 4}, "training": {"batch_size": 8}},
        }
    ).methods
    child = methods["b"]
    assert (child.head, child.places.scheme, child.places.divisions) == ("places", "grid", 4)
    assert (child.training.epochs, child.training.batch_size) == (2, 8)
    assert (methods["a"].training.epochs, methods["geobert_grid"].places.divisions) == (10, 9)


def test_a_name_of_the_catalogue_can_be_given_to_another_recipe():
    methods = mine(methods={"geobert": {"like": "multitask"}, "continuous": {"kind": "knn"}}).methods
    assert methods["geobert"] == methods["multitask"]
    assert methods["continuous"].kind == "knn"


def test_a_number_can_be_a_name():
    experiment = mine(name=2024, run=[2], methods={1: {"kind": "knn"}, 2: {"like": 1}})
    assert (experiment.name, experiment.run, experiment.methods["2"].kind) == ("2024", ["2"], "knn")


def test_members_come_first():
    needed = needed_methods(mine(run=["beyond_boundaries"]))
    assert needed == ["contrastive", "continuous", "beyond_boundaries"]


def test_seeds_add_a_method_each():
    experiment = mine(seed=5, run=["geobert", "atlas", "geobert"], methods={"geobert": {"seeds": 3}})
    assert experiment.run == ["geobert", "geobert.seed2", "geobert.seed3", "atlas"]
    assert [experiment.methods[name].seed for name in experiment.run[:3]] == [5, 6, 7]
    assert {first_seed(name) for name in experiment.run} == {"geobert", "atlas"}


def test_scale_shrinks_training_by_the_stated_rules():
    experiment = mine(
        scale=0.125,
        encoder="scratch_3k",
        encoders={"more": {"start": "scratch_3k"}, "hub": {"start": "a/b"}},
        methods={
            "geobert": {"search": True},
            "contrastive": {"encoder": "hub"},
            "classifier": {"encoder": "more"},
        },
    )
    new, methods = experiment.encoders["scratch_3k"], experiment.methods
    assert (new.hidden, new.layers, new.steps, new.learning_rate) == (384, 6, 6250, 1e-4)
    assert (methods["geobert"].training.epochs, methods["geobert"].search.trials) == (4, 4)
    assert methods["geobert"].search.learning_rate == (1.8e-5, 2e-4)
    # Half the width takes twice the rate, but only where the weights come from the narrowed encoder.
    rates = [
        methods[name].training.learning_rate
        for name in ("geobert", "classifier", "contrastive", "continuous")
    ]
    assert rates == [1e-4, 1e-4, 5e-5, 5e-5]
    assert methods["atlas"] == mine().methods["atlas"]


@pytest.mark.parametrize(("scale", "steps"), [(0.07, 3500), (1e-300, 1)])
def test_scaled_steps_are_whole_and_never_none(scale, steps):
    assert mine(scale=scale).encoders["scratch_3k"].steps == steps


def test_a_path_may_start_in_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "posts.csv").touch()
    experiment = mine(data={"train": ["~/posts.csv"]}, encoder="~/", run="multitask")
    assert experiment.data.train == [str(tmp_path / "posts.csv")]
    assert experiment.methods["multitask"].encoder == str(tmp_path)


FAULTS = {
    "metrik: mean_km": "Unknown key 'metrik' in the config. Did you mean 'metric'?",
    "data: {trian: a}": "Unknown key 'data.trian' in the config. Did you mean 'train'?",
    "training: {epoch: 1}": "Unknown key 'training.epoch' in the config. Did you mean 'epochs'?",
    "methods: {atlas: {cell: 3}}": "Unknown key 'methods.atlas.cell' in the config. Did you mean 'cells'?",
    "methods: {geobert: {search: {trial: 3}}}": "'methods.geobert.search.trial' in the config. Did you mean",
    "encoders: {a: {layer: 3}}": "'encoders.a.layer' in the config. Did you mean 'layers'?",
    "lexicon: {files: [{path: a, regions: b}]}": "'lexicon.files.0.regions' in the config. Did you mean",
    "sample: {}": "The `sample` block cannot be changed",
    "name: ../up": "name: a name may hold only",
    "methods: {a/b: {kind: knn}}": "a name may hold only",
    "area: itlay": "Did you mean 'italy'?",
    "{area: null, region_column: name}": "no area is given",
    "area: [DE, XX]": "XX is no country's code",
    "lexicon: {standard: no}": "in quotes for Norwegian",
    "area: ''": "area: ",
    "metric: mean": "metric: Input should be 'mean_km' or 'median_km'; got 'mean'.",
    "scale: 2": "scale: Input should be less than or equal to 1; got 2.",
    "training: {epochs: 0}": "training.epochs: Input should be greater than 0",
    "training: 3": "training must be a set of keys; got 3.",
    "lexicon:": "lexicon must be a set of keys; got None.",
    "methods: [atlas]": "methods must be a set of keys",
    "run: []": "run: ",
    "run: [atlass]": "run: unknown method 'atlass'. Did you mean 'atlas'?",
    "data: {train: nowhere.tsv, help: Ask for it.}": "data.train: nowhere.tsv does not exist. Ask for it.",
    "data: {train: 'posts {v2}.csv'}": "data.train: Snakemake would take the braces in posts {v2}.csv",
    "data: {train: .}": "data.train: . is a folder",
    "locate: {files: {a: nowhere.tsv}}": "locate.files: nowhere.tsv does not exist",
    "lexicon: {files: [{path: 'https://example.org/a'}]}": "lexicon.files takes files, not addresses",
    "lexicon: {wikipedia: {local: {nap: 'https://example.org/a'}}}": "local takes files, not addresses",
    "lexicon: {wikipedia: {editions: [als]}}": "which region the Wikipedia edition 'als'",
    "methods: {a: atlas}": "methods.a must be a set of keys",
    "methods: {a: {alpha: 1}}": "methods.a needs `kind`, or `like`",
    "methods: {a: {kind: atlass}}": "methods.a: unknown kind 'atlass'. Did you mean 'atlas'?",
    "methods: {a: {kind: transformer}}": "needs the key 'methods.a.head'",
    "methods: {a: {like: atlass}}": "methods.a.like: unknown method 'atlass'",
    "methods: {atlas: {like: atlas}}": "methods.atlas is like itself",
    "methods: {a: {like: b}, b: {like: a}}": "a, b are like each other in a circle",
    "methods: {a.seed2: {kind: knn}}": "kept for `seeds`",
    "{run: stack, methods: {stack: {members: [stack]}}}": "in a circle: stack > stack",
    "{run: stack, methods: {stack: {members: [atlass]}}}": "methods.stack: unknown method 'atlass'",
    "{run: continuous, methods: {continuous: {start: knn}}}": "'knn' is not a transformer",
    "{run: continuous, methods: {continuous: {contrastive: true}}}": "Keep one.",
    "{run: entropy_ensemble, methods: {entropy_ensemble: {first: knn}}}": "'knn' gives no probabilities",
    "{run: geobert, encoder: ./nowhere}": "The encoder folder ./nowhere does not exist.",
    "{run: geobert, encoder: a, encoders: {a: {start: a}}}": "start from each other in a circle",
    "{run: geobert, encoder: a, encoders: {a: {text: dialect}}}": "`lexicon` names no source",
}


@pytest.mark.parametrize("written", FAULTS)
def test_a_fault_is_told_in_one_line(written):
    with pytest.raises(InputError) as caught:
        load_experiment(MINE | yaml.safe_load(written))
    assert FAULTS[written] in str(caught.value) and "\n" not in str(caught.value)


KEYS = """name area data data.train run seed scale encoder training training.epochs contrastive pretraining
    encoders encoders.a encoders.scratch_3k.start methods methods.a methods.a.like methods.a.kind
    methods.atlas.kind methods.stack.members methods.geobert.training methods.geobert.contrastive
    methods.geobert.search methods.geobert.places methods.geobert.seeds lexicon lexicon.files
    lexicon.wikipedia lexicon.wikipedia.regions locate locate.files"""
words = st.sampled_from(["", "a", "kind", "like", "atlas", "x" * 300, 1, -1, 0.5, True, None])
values = (
    words
    | st.lists(words | st.dictionaries(words, words, max_size=1), max_size=2)
    | st.dictionaries(words, words, max_size=2)
)


@settings(max_examples=80)
@given(st.sampled_from(KEYS.split()), values)
def test_any_value_anywhere_loads_or_is_refused_clearly(key, value):
    written = reduce(lambda inner, part: {part: inner}, reversed(key.split(".")), value)
    try:
        experiment = load_experiment(MINE | {"run": "stack", "scale": 0.5} | written)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert set(experiment.run) <= set(experiment.methods)


def test_the_defaults_file_can_be_given_as_the_config():
    defaults = yaml.safe_load((ROOT / "config/config.yaml").read_text(encoding="utf-8"))
    assert load_experiment(defaults | {"seed": 3}) == load_experiment({"seed": 3})
    assert load_experiment(defaults | MINE) == mine()
