"""geoBERT's constrained setting, for a GPU: a tokenizer and a base-size BERT from the training posts."""

import logging
import time
from pathlib import Path

from corpora import corpus_parser, errors_km, read_area, read_split

from isogloss.config.neural import Pretraining, Training, TransformerRecipe
from isogloss.models.neural.finetune import fine_tune
from isogloss.models.neural.loop import discard_state
from isogloss.models.neural.masked import pretrain_masked
from isogloss.models.neural.tokenizer import train_tokenizer


def main():
    parser = corpus_parser(__doc__)
    parser.add_argument(
        "folder", type=Path, help="for the encoder and checkpoints; a rerun goes on from them"
    )
    parser.add_argument("--steps", type=int, default=50_000, help="of pre-training, with 32 posts each")
    parser.add_argument("--point-epochs", type=int, default=30, help="for geobert")
    parser.add_argument("--places-epochs", type=int, default=10, help="for geobert_kmeans")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    train, dev, test = (read_split(options, split) for split in ("train", "dev", "test_gold"))
    tokenizer, encoder, state = (options.folder / name for name in ("tokenizer", "encoder", "checkpoints"))

    if not encoder.exists():
        began, settings = time.perf_counter(), Pretraining(steps=options.steps, learning_rate=4e-5)
        train_tokenizer(train["text"], settings.vocabulary, tokenizer)
        pretrain_masked(train["text"], settings, tokenizer, encoder, state / "masked", seed=0)
        print(f"{options.corpus} pre-training: {time.perf_counter() - began:.0f} s", flush=True)

    for head, epochs in (("point", options.point_epochs), ("places", options.places_epochs)):
        began, training = time.perf_counter(), Training(epochs=epochs, batch_size=64, learning_rate=4e-5)
        recipe = TransformerRecipe(head=head, encoder=str(encoder), training=training)
        model = fine_tune(train, dev, read_area(options), recipe, encoder, "median_km", state / head)
        print(f"{options.corpus} {head}: {time.perf_counter() - began:.0f} s")
        print(" ", {key: value for key, value in model.training.items() if key != "history"})
        for split, posts in (("dev", dev), ("test", test)):
            print(" ", split, errors_km(model.guess(posts["text"].tolist()).points, posts), flush=True)
        discard_state(state / head)


if __name__ == "__main__":
    main()
