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
from isogloss.models.neural.hardware import hardware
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


def train_ours(folder, posts, dev, area):
    clock = StepClock(posts, TRAINING.batch_size)
    recipe = TransformerRecipe(head="point", encoder="benchmark", training=TRAINING)
    model = fine_tune(posts, dev, area, recipe, folder / "encoder", "mean_km", folder / "checkpoints")
    save(model, folder / "ours")
    return clock.row() | errors_km(model.guess(dev["text"].tolist()).points, dev)


def train_stock(folder, posts, dev=None, width=None, batch_size=TRAINING.batch_size, bf16=False):
    """The same head, loss and schedule. With a `width`, every post is padded to it."""
    transformers.set_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder / "encoder")
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder / "encoder", num_labels=2)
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
    began = time.perf_counter()
    predict(texts)
    return measured(len(texts), time.perf_counter() - began)


def predict_ours(folder, texts):
    return time_prediction(load(folder / "ours").guess, texts)


def predict_pipeline(folder, texts, dtype):
    """The best of several batch sizes. They rise, so each one's peak memory is its own."""
    device = hardware().device
    pipeline = transformers.pipeline("text-classification", str(folder / "stock"), device=device, dtype=dtype)
    settings = {"truncation": True, "max_length": TRAINING.max_tokens, "top_k": None}
    rows = [
        time_prediction(partial(pipeline, batch_size=size, **settings), texts) | {"batch": size}
        for size in PIPELINE_BATCHES[device]
    ]
    return max(rows, key=lambda row: row["posts/s"])


def apart(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def compare(title, contenders):
    table = pd.DataFrame.from_dict({name: apart(run) for name, run in contenders.items()}, orient="index")
    table.insert(2, "ours is", [f"{table['posts/s'].iloc[0] / speed:.1f}x" for speed in table["posts/s"]])
    print(f"\n{title}\n{table.to_string(na_rep='')}", flush=True)


def main():
    parser = corpus_parser(__doc__)
    parser.add_argument("--encoder", default=ENCODER, help="a hub name or folder")
    parser.add_argument("--posts", type=int, default=1536, help="to train on; the other recipes get a share")
    parser.add_argument("--dev-posts", type=int, default=512, help="to score")
    parser.add_argument("--predict-posts", type=int, default=256, help="to time prediction on")
    options = parser.parse_args()
    corpus = read_split(options, "train").sample(frac=1, random_state=0)
    posts, texts = corpus[: options.posts], corpus["text"].tolist()[-options.predict_posts :]
    dev = read_split(options, "dev").sample(frac=1, random_state=0)[: options.dev_posts]
    few, fewest = posts[: max(64, len(posts) // 256 * 32)], posts[: max(16, len(posts) // 768 * 8)]
    bf16 = hardware().half == torch.bfloat16
    device = torch.cuda.get_device_name() if torch.cuda.is_available() else hardware().device
    print(f"{options.encoder}, {options.corpus}; {device}, {torch.get_num_threads()} threads, bf16: {bf16}")
    print("A model that ignores the text:", errors_km(np.median(posts[COORDINATES], axis=0), dev))

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        apart(fetch_encoder, options.encoder, folder / "encoder")
        training = {
            "ours": partial(train_ours, folder, posts, dev, read_area(options)),
            "stock Trainer, dynamic padding": partial(train_stock, folder, posts, dev),
            "padded to 128": partial(train_stock, folder, few, width=128),
            "padded to 512, batches of 8": partial(train_stock, folder, fewest, width=512, batch_size=8),
        }
        prediction = {
            "ours": partial(predict_ours, folder, texts),
            "pipeline": partial(predict_pipeline, folder, texts, "float32"),
        }
        if bf16:
            training["stock Trainer, dynamic padding, bf16"] = partial(train_stock, folder, few, bf16=True)
            prediction["pipeline, bf16"] = partial(predict_pipeline, folder, texts, "bfloat16")
        compare("Training, and dev distance after it", training)
        compare("Prediction", prediction)


if __name__ == "__main__":
    main()
