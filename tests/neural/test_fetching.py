import json
import shutil

import pytest
import sentencepiece
import torch
import transformers
from helpers.toys import SHAPE, toy_encoder, toy_network
from safetensors.torch import load_file, save_file

from isogloss.errors import InputError
from isogloss.models.neural.encoders import Encoder, fetch_encoder
from isogloss.models.neural.forward import read_all


def change_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def add_weights(hub, name):
    weights = load_file(hub / "model.safetensors") | {name: torch.ones(4, 4)}
    save_file(weights, hub / "more.safetensors", {"format": "pt"})
    (hub / "more.safetensors").replace(hub / "model.safetensors")


def assert_refused(folder, cause):
    with pytest.raises(InputError, match=cause):
        fetch_encoder(str(folder / "hub"), folder / "out")
    assert not (folder / "out").exists()


@pytest.mark.parametrize("lost", ["*", "tokenizer*", "model.safetensors"])
def test_an_incomplete_folder_is_refused(lost, tokenizer, tmp_path):
    toy_encoder("bert", tokenizer, tmp_path)
    for path in (tmp_path / "hub").glob(lost):
        path.unlink()
    with pytest.raises(InputError, match=r"The encoder '.*hub'"):
        fetch_encoder(str(tmp_path / "hub"), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_weights_that_do_not_fill_the_network_are_refused(tokenizer, tmp_path):
    toy_encoder("bert", tokenizer, tmp_path)
    config = tmp_path / "hub" / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"num_hidden_layers": 3}))
    with pytest.raises(InputError, match=r"no weights for encoder\.layer\.2"):
        fetch_encoder(str(tmp_path / "hub"), tmp_path / "out")


def test_a_missing_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="neither a usable folder nor"):
        fetch_encoder(str(tmp_path / "no" / "such"), tmp_path / "out")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"position_embedding_type": "relative_key"}, "'relative_key' positions"),
        ({"num_hidden_layers": 1}, r"would drop, such as .*encoder\.layer\.1"),
    ],
)
def test_a_network_that_would_not_run_as_it_was_trained_is_refused(changes, cause, tokenizer, tmp_path):
    toy_encoder("bert", tokenizer, tmp_path)
    change_json(tmp_path / "hub" / "config.json", **changes)
    assert_refused(tmp_path, cause)


@pytest.mark.parametrize(
    ("family", "name"),
    [
        ("bert", "bert.encoder.layer.0.attention.self.distance_embedding.weight"),
        ("labse", "embeddings.language_embeddings.weight"),
        ("qwen3", "layers.1.self_attn.q_proj.bias"),
        ("bart", "model.encoder.layer_norm.weight"),
    ],
)
def test_weights_that_would_be_dropped_are_refused(family, name, tokenizer, tmp_path):
    toy_encoder(family, tokenizer, tmp_path)
    add_weights(tmp_path / "hub", name)
    assert_refused(tmp_path, f"would drop, such as .*{name.partition('.')[2]}")


@pytest.mark.parametrize(
    ("family", "name"),
    [
        ("bert", "bert.embeddings.position_ids"),
        ("bert", "cls.seq_relationship.weight"),
        ("deberta-v3", "deberta.embeddings.word_embeddings._weight"),
        ("gpt2", "transformer.h.0.attn.masked_bias"),
    ],
)
def test_leftovers_that_published_models_carry_are_let_through(family, name, tokenizer, tmp_path):
    clean = toy_encoder(family, tokenizer, tmp_path)
    add_weights(tmp_path / "hub", name)
    fetch_encoder(str(tmp_path / "hub"), tmp_path / "out")
    assert (tmp_path / "out/model.safetensors").read_bytes() == (clean / "model.safetensors").read_bytes()


def test_adapters_need_a_language_unless_there_is_only_one(tokenizer, tmp_path):
    with pytest.raises(InputError, match=r"needs a language: one of de_CH, gsw.*default_language"):
        toy_encoder("xmod", tokenizer, tmp_path / "two", default_language=None)
    one = toy_encoder("xmod", tokenizer, tmp_path / "one", default_language=None, languages=["gsw"])
    assert Encoder.load(one).body.config.default_language == "gsw"


@pytest.mark.parametrize("name", ["ByT5Tokenizer", "CanineTokenizer"])
def test_a_tokenizer_with_no_fast_form_is_refused(name, tmp_path):
    canine = transformers.CanineModel(transformers.CanineConfig(**SHAPE, num_hash_buckets=64))
    (toy_network("t5", 384) if name == "ByT5Tokenizer" else canine).save_pretrained(tmp_path / "hub")
    getattr(transformers, name)().save_pretrained(tmp_path / "hub")
    assert_refused(tmp_path, f"{name}, with no fast form")


@pytest.mark.parametrize(
    ("family", "name", "file"),
    [
        ("deberta-v3", "DebertaV2Tokenizer", "spm.model"),
        ("camembert", "CamembertTokenizer", "sentencepiece.bpe.model"),
    ],
)
def test_a_tokenizer_that_comes_as_sentencepiece_alone_works(family, name, file, posts, tmp_path):
    hub = tmp_path / "hub"
    toy_network(family, 64).save_pretrained(hub)
    (hub / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": name}))
    with (hub / file).open("wb") as model:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(posts["text"]),
            model_writer=model,
            vocab_size=40,
            minloglevel=2,
            num_threads=1,
        )
    fetch_encoder(str(hub), tmp_path / "out")
    text = "oggi il mare che bello"
    ids = Encoder.load(tmp_path / "out").encode([text], 32).ids.tolist()
    pieces = transformers.AutoTokenizer.from_pretrained(tmp_path / "out").convert_ids_to_tokens(ids)
    assert pieces[1:-1] == sentencepiece.SentencePieceProcessor(str(hub / file)).encode(text, out_type=str)


def test_a_model_of_something_other_than_text_is_refused(tokenizer, tmp_path):
    shutil.copytree(tokenizer, tmp_path / "hub")
    transformers.ViTModel(transformers.ViTConfig(**SHAPE, image_size=16)).save_pretrained(tmp_path / "hub")
    assert_refused(tmp_path, "does not read word pieces")


def test_a_causal_model_tells_texts_apart_and_reads_an_empty_one(tokenizer, tmp_path):
    unframed = shutil.copytree(tokenizer, tmp_path / "unframed")
    change_json(unframed / "tokenizer.json", post_processor=None)
    encoder = Encoder.load(toy_encoder("qwen3", unframed, tmp_path))
    states = read_all(encoder.body, encoder.encode(["oggi daje", "oggi ghe", "oggi", ""], 32))
    assert states.isfinite().all() and torch.pdist(states).min() > 0.1
