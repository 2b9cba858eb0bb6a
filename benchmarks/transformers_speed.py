"""Our training and prediction against transformers' own, with one encoder and real posts.

Each contender has a process of its own. Training is timed from the end of the first optimiser step to the
end of the last, so loading and tokenising count for nobody. Prediction is timed from texts to outputs.
"""

import math
import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import torch
import transformers
from corpora import corpus_parser, errors_km, read_area, read_split
from torch.optim.optimizer import register_optimizer_step_post_hook

from isogloss.config.neural import Training, TransformerRecipe
from isogloss.geo.distance import COORDINATES
from isogloss.models.folder import load, save
from isogloss.models.neural.encoders import fetch_encoder
from isogloss.models.neural.finetune import fine_tune
from isogloss.models.neural.forward import hardware
from isogloss.models.neural.heads import joint_scaling

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TRAINING = Training(epochs=1, batch_size=32, learning_rate=4e-5, max_tokens=128)
PIPELINE_BATCHES = {"cpu": (1, 4, 16, 64), "mps": (16, 64, 256), "cuda": (64, 256, 1024)}


class StepClock:
    """Watches every optimiser in the process, so that all contenders are timed alike."""

    def __init__(self, posts, batch_size):
        self.steps, self.batch_size, self.times = math.ceil(len(posts) / batch_size), batch_size, []
        register_optimizer_step_post_hook(self.tick)

    def tick(self, *_):
        if len(self.times) in (0, self.steps - 1):
            torch.get_device_module(hardware().device).synchronize()
        self.times.append(time.perf_counter())

    def row(self):
        return measured((self.steps - 1) * self.batch_size, self.times[-1] - self.times[0])


def measured(posts, seconds):
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    card = {"GPU GB": round(torch.cuda.max_memory_reserved() / 1e9, 2)} if torch.cuda.is_available() else {}
    return {
        "posts timed": posts,
        "posts/s": round(posts / seconds, 2),
        "RAM GB": round(peak / 1e9, 2),
        **card,
    }


def tuned(folder, posts, dev, area):
    recipe = TransformerRecipe(head="point", encoder="benchmark", training=TRAINING)
    return fine_tune(posts, dev, area, recipe, folder / "encoder", "mean_km", folder / "checkpoints")


def train_ours(folder, posts, dev, area):
    clock = StepClock(posts, TRAINING.batch_size)
    model = tuned(folder, posts, dev, area)
    save(model, folder / "ours")
    row = clock.row() | errors_km(model.guess(dev["text"].tolist()).points, dev)
    if model.training["integers"]:
        model.training["integers"] = False
        print("Ours without integers:", errors_km(model.guess(dev["text"].tolist()).points, dev))
    return row


def barely_trained(folder, encoder, posts, area):
    """Models to time prediction with, whose speed does not depend on what they have learnt."""
    fetch_encoder(encoder, folder / "encoder")
    save(tuned(folder, posts, posts, area), folder / "ours")
    for part in stock_parts(folder):
        part.save_pretrained(folder / "stock")


def stock_parts(folder):
    return (
        transformers.AutoTokenizer.from_pretrained(folder / "encoder"),
        transformers.AutoModelForSequenceClassification.from_pretrained(folder / "encoder", num_labels=2),
    )


def train_stock(folder, posts, dev=None, width=None, batch_size=TRAINING.batch_size, bf16=False):
    """The same head, loss and schedule. With a `width`, every post is padded to it."""
    transformers.set_seed(0)
    tokenizer, model = stock_parts(folder)
    mean, spread = joint_scaling(posts[COORDINATES].to_numpy()).numpy()

    def dataset(posts):
        padding, limit = ("max_length", width) if width else (False, TRAINING.max_tokens)
        labels = ((posts[COORDINATES] - mean) / spread).to_numpy().tolist()
        return [
            {**tokenizer(text, padding=padding, truncation=True, max_length=limit), "labels": label}
            for text, label in zip(posts["text"], labels, strict=True)
        ]

    arguments = transformers.TrainingArguments(
        str(folder / "trainer"),
        num_train_epochs=1,
        per_device_train_batch_size=batch_size,
        learning_rate=TRAINING.learning_rate,
        weight_decay=TRAINING.weight_decay,
        warmup_steps=TRAINING.warmup,
        bf16=bf16,
        use_cpu=hardware().device == "cpu",
        save_strategy="no",
        logging_strategy="no",
        disable_tqdm=True,
    )
    trainer = transformers.Trainer(
        model,
        arguments,
        train_dataset=dataset(posts),
        processing_class=tokenizer,
        compute_loss_func=lambda outputs, labels, **_: (outputs.logits - labels).abs().mean(),
    )
    trainer.remove_callback(transformers.PrinterCallback)
    clock = StepClock(posts, batch_size)
    trainer.train()
    if dev is None:
        return clock.row()
    trainer.save_model(str(folder / "stock"))
    return clock.row() | errors_km(trainer.predict(dataset(dev)).predictions * spread + mean, dev)


def time_prediction(predict, texts):
    predict(texts[: len(texts) // 8])
    began, cpu_began = time.perf_counter(), time.process_time()
    predict(texts)
    per_core = {"posts/CPU s": round(len(texts) / (time.process_time() - cpu_began), 2)}
    return measured(len(texts), time.perf_counter() - began) | per_core


def predict_ours(folder, texts):
    model = load(folder / "ours")
    return time_prediction(model.guess, texts) | {"integers": model.training["integers"]}


def predict_pipeline(folder, texts, dtype, sizes=None):
    """The best of several batch sizes. They rise, so each one's peak memory is its own."""
    device = hardware().device
    pipeline = transformers.pipeline("text-classification", str(folder / "stock"), device=device, dtype=dtype)
    settings = {"truncation": True, "max_length": TRAINING.max_tokens, "top_k": None}
    rows = [
        time_prediction(partial(pipeline, batch_size=size, **settings), texts) | {"batch": size}
        for size in sizes or PIPELINE_BATCHES[device]
    ]
    return max(rows, key=lambda row: row["posts/s"])


def apart(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def compare(title, contenders):
    table = pd.DataFrame.from_dict({name: apart(run) for name, run in contenders.items()}, orient="index")
    table.insert(2, "ours is", [f"{table['posts/s'].iloc[0] / speed:.1f}x" for speed in table["posts/s"]])
    print(f"\n{title}\n{table.to_string(na_rep='')}", flush=True)


def trainers(folder, posts, dev, area, bf16):
    few, fewest = posts[: max(64, len(posts) // 256 * 32)], posts[: max(16, len(posts) // 768 * 8)]
    contenders = {
        "ours": partial(train_ours, folder, posts, dev, area),
        "stock Trainer, dynamic padding": partial(train_stock, folder, posts, dev),
        "padded to 128": partial(train_stock, folder, few, width=128),
        "padded to 512, batches of 8": partial(train_stock, folder, fewest, width=512, batch_size=8),
    }
    if bf16:
        contenders["stock Trainer, dynamic padding, bf16"] = partial(train_stock, folder, few, bf16=True)
    return contenders


def predictors(folder, texts, bf16):
    contenders = {
        "ours": partial(predict_ours, folder, texts),
        "pipeline": partial(predict_pipeline, folder, texts, "float32"),
    }
    if bf16:
        return contenders | {"pipeline, bf16": partial(predict_pipeline, folder, texts, "bfloat16")}
    # Without hardware for it, bf16 is so slow that a few posts must do.
    emulated = partial(predict_pipeline, folder, texts[:32], "bfloat16", sizes=[1, 4])
    return contenders | {"pipeline, emulated bf16": emulated}


def main():
    parser = corpus_parser(__doc__)
    parser.add_argument("--encoder", default=ENCODER, help="a hub name or folder")
    parser.add_argument("--posts", type=int, default=1536, help="to train on; the other recipes get a share")
    parser.add_argument("--dev-posts", type=int, default=512, help="to score")
    parser.add_argument("--predict-posts", type=int, default=256, help="to time prediction on")
    parser.add_argument("--prediction-only", action="store_true", help="skip training, which takes longest")
    options = parser.parse_args()
    corpus = read_split(options, "train").sample(frac=1, random_state=0)
    posts, texts = corpus[: options.posts], corpus["text"].tolist()[-options.predict_posts :]
    dev = read_split(options, "dev").sample(frac=1, random_state=0)[: options.dev_posts]
    bf16 = hardware().half == torch.bfloat16
    device = torch.cuda.get_device_name() if torch.cuda.is_available() else hardware().device
    print(f"{options.encoder}, {options.corpus}; {device}, {torch.get_num_threads()} threads, bf16: {bf16}")

    with tempfile.TemporaryDirectory() as scratch:
        folder, area = Path(scratch), read_area(options)
        if options.prediction_only:
            apart(barely_trained, folder, options.encoder, posts[: TRAINING.batch_size], area)
        else:
            print("A model that ignores the text:", errors_km(np.median(posts[COORDINATES], axis=0), dev))
            apart(fetch_encoder, options.encoder, folder / "encoder")
            compare("Training, and dev distance after it", trainers(folder, posts, dev, area, bf16))
        compare("Prediction", predictors(folder, texts, bf16))


if __name__ == "__main__":
    main()
