"""The one training loop, for masked-language, contrastive and supervised training alike.

Its state outlives a kill, and is never taken up by a run with other data, settings or code.
"""

import hashlib
import json
import logging
import math
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import torch
from rich.console import Console
from rich.progress import Progress
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers import PrinterCallback, Trainer, TrainerCallback, TrainingArguments

from isogloss.arrays import Array
from isogloss.config.neural import Pretraining, Training
from isogloss.errors import InputError
from isogloss.files import code_digest
from isogloss.models.neural.forward import hardware, has_bert_layers, tensors
from isogloss.models.neural.tokenizer import Batch, Tokens
from isogloss.models.targets import cost

logger = logging.getLogger(__name__)

_POOL_BATCHES = 50  # lengths are sorted within pools, so that batch mates change with every epoch
_CHECKPOINT_SECONDS = 180
_LOG_SECONDS = 60
_BEST, _PROGRESS = "best.safetensors", "progress.json"
_SEAL = "sizes.json"
_DIGITS = 16


class Objective(nn.Module):
    """What the loop is given: a network, its examples and its loss.

    `forward` takes a batch's arrays by name, as tensors, and returns the loss.
    """

    def __init__(self, body: Any, tokens: Tokens, targets: Batch) -> None:
        super().__init__()
        self.body, self.tokens, self.targets = body, tokens, targets

    @property
    def lengths(self) -> Array:
        """Each example's length, for batching like with like."""
        return self.tokens.lengths

    def batch(self, rows: Array, random: np.random.Generator) -> Batch:
        targets = {name: values[rows] for name, values in self.targets.items()}
        return self.tokens.padded(rows, hardware().width_multiple) | targets

    def identity(self) -> Iterator[str | Array]:
        """All that training starts from."""
        yield from (self.body.config.to_json_string(), self.tokens.ids, self.tokens.lengths)
        yield from self.targets.values()
        for name, weights in self.state_dict().items():
            yield from (name, weights.cpu().numpy())


class DivergedError(InputError):
    """The loss is no longer a number."""


@dataclass(frozen=True)
class Dev:
    """How to choose the epoch to keep."""

    metric: str
    score: Callable[[], float]
    identity: list[Array]


def train(
    objective: Objective, settings: Training, checkpoints: Path, seed: int, dev: Dev | None = None
) -> "Tracker":
    """Train in place, going on from a killed run of the same job. With `dev`, end at the best epoch."""
    schedule = _Schedule(objective, settings, seed)
    tracker = Tracker(schedule.epochs_after, dev)
    choice: list[str | Array] = [dev.metric, *dev.identity] if dev else []
    name = fingerprint(
        [settings.model_dump_json(), str(seed), repr(hardware()), *objective.identity(), *choice]
    )
    logger.info(
        "Training on %d texts for %d steps, on the %s",
        len(objective.lengths),
        schedule.steps,
        hardware().device,
    )
    state = own_state(checkpoints, name)
    with tracker.bar, hardware().repeatable():
        if checkpoint := _newest_whole(state):
            tracker.restore(checkpoint)
        _Trainer(schedule, tracker, state).train(checkpoint and str(checkpoint))
    if dev:
        objective.load_state_dict(tracker.best)
    return tracker


def shuffled_batches(lengths: Array, size: int, random: np.random.Generator) -> list[Array]:
    """One epoch: every row once, in batches of like length, in random order."""
    order = random.permutation(len(lengths))
    pools = np.arange(len(order)) // (size * _POOL_BATCHES)
    order = order[np.lexsort((-lengths[order], pools))]
    batches = np.split(order, range(size, len(order), size))
    return [batches[index] for index in random.permutation(len(batches))]


class _Schedule(torch.utils.data.Dataset):
    """Every batch of a run. Each follows from the seed and its number alone, so resuming is exact."""

    def __init__(self, objective: Objective, settings: Training, seed: int) -> None:
        self.objective, self.settings, self.seed = objective, settings, seed
        self.epoch_batches = math.ceil(len(objective.lengths) / settings.batch_size)
        if isinstance(settings, Pretraining) and settings.steps:
            self.steps = settings.steps
            self.epochs = math.ceil(len(self) / self.epoch_batches)
        else:
            self.epochs = settings.epochs
            self.steps = math.ceil(self.epochs * self.epoch_batches / settings.accumulation)
        self._epoch = -1
        self._batches: list[Array] = []

    def __len__(self) -> int:
        return self.steps * self.settings.accumulation

    def __getitem__(self, number: int) -> dict[str, torch.Tensor]:
        epoch, place = divmod(number, self.epoch_batches)
        if epoch != self._epoch:
            random = np.random.default_rng([self.seed, epoch])
            self._epoch = epoch
            self._batches = shuffled_batches(self.objective.lengths, self.settings.batch_size, random)
        random = np.random.default_rng([self.seed, epoch, place + 1])
        return tensors(self.objective.batch(self._batches[place], random))

    def epochs_after(self, step: int) -> int:
        return self.epochs if step == self.steps else step * self.settings.accumulation // self.epoch_batches


class Tracker(TrainerCallback):
    """Between steps: scores each epoch, keeps the best, and saves and shows the progress."""

    def __init__(self, epochs_after: Callable[[int], int], dev: Dev | None) -> None:
        self.epochs_after, self.dev = epochs_after, dev
        self.history: list[dict[str, Any]] = []
        self.best_epoch = 0
        self.best: dict[str, torch.Tensor] = {}
        self._loss: Any = 0.0  # summed on the device, so that no step waits for it
        self._batches = 0
        self._interval = float(os.environ.get("ISOGLOSS_CHECKPOINT_SECONDS", _CHECKPOINT_SECONDS))
        self._saved = self._logged = time.monotonic()
        self.bar = Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
        self._task = self.bar.add_task("Training")

    def add_loss(self, loss: torch.Tensor) -> None:
        self._loss, self._batches = self._loss + loss, self._batches + 1

    def on_step_end(self, args: Any, state: Any, control: Any, **parts: Any) -> None:
        step, now = state.global_step, time.monotonic()
        self.bar.update(self._task, completed=step, total=state.max_steps)
        if self.epochs_after(step) > self.epochs_after(step - 1):
            self._end_epoch(self.epochs_after(step), parts["model"])
            self._logged = now
        elif self.bar.disable and now - self._logged > _LOG_SECONDS:
            logger.info("Step %d of %d", step, state.max_steps)
            self._logged = now
        control.should_save = step < state.max_steps and now - self._saved >= self._interval

    def _end_epoch(self, epoch: int, model: Any) -> None:
        entry = {"epoch": epoch, "loss": float(self._loss) / self._batches}
        if not math.isfinite(entry["loss"]):
            raise DivergedError(f"Training diverged in epoch {epoch}. Lower its learning_rate.")
        self._loss, self._batches = 0.0, 0
        summary = f"Epoch {epoch}: loss {entry['loss']:.4f}"
        if self.dev:
            entry["dev_score"] = score = self.dev.score()
            summary += f", dev {self.dev.metric} {score:.4f}"
            earlier = [cost(self.dev.metric, past["dev_score"]) for past in self.history]
            if not earlier or cost(self.dev.metric, score) < min(earlier):
                self.best_epoch = epoch
                self.best = {name: weights.clone() for name, weights in model.state_dict().items()}
        self.history.append(entry)
        logger.info(summary)

    def on_save(self, args: Any, state: Any, control: Any, **parts: Any) -> None:
        checkpoint = Path(args.output_dir) / f"checkpoint-{state.global_step}"
        save_file(self.best, checkpoint / _BEST)
        progress = [self.history, self.best_epoch, float(self._loss), self._batches]
        (checkpoint / _PROGRESS).write_text(json.dumps(progress), encoding="utf-8")
        _seal(checkpoint)
        self._saved = time.monotonic()

    def restore(self, checkpoint: Path) -> None:
        self.history, self.best_epoch, self._loss, self._batches = json.loads(
            (checkpoint / _PROGRESS).read_bytes()
        )
        # Copied out of the file, which a later checkpoint will delete.
        self.best = {name: weights.clone() for name, weights in load_file(checkpoint / _BEST).items()}
        logger.info("Resuming from step %s", checkpoint.name.split("-")[1])


class _OnOneCard(TrainingArguments):
    """Or the Trainer would spread over every card that it sees."""

    @property
    def n_gpu(self) -> int:
        return min(super().n_gpu, 1)


class _Trainer(Trainer):
    def __init__(self, schedule: _Schedule, tracker: Tracker, state: Path) -> None:
        machine, settings = hardware(), schedule.settings
        arguments = _OnOneCard(
            output_dir=str(state),
            max_steps=schedule.steps,
            per_device_train_batch_size=1,  # an item of the schedule is a whole batch
            train_sampling_strategy="sequential",
            gradient_accumulation_steps=settings.accumulation,
            learning_rate=settings.learning_rate,
            weight_decay=settings.weight_decay,
            warmup_steps=settings.warmup,
            optim="adamw_torch_fused",
            seed=schedule.seed,
            use_cpu=machine.device == "cpu",
            bf16=machine.half == torch.bfloat16,
            fp16=machine.half == torch.float16,
            dataloader_pin_memory=False,
            remove_unused_columns=False,
            save_strategy="no",  # the tracker saves by the clock
            save_total_limit=2,
            logging_strategy="no",
            logging_nan_inf_filter=False,
            disable_tqdm=True,
        )
        super().__init__(schedule.objective, arguments, lambda items: items[0], schedule, callbacks=[tracker])
        self.remove_callback(PrinterCallback)
        self.tracker, self.graphed = tracker, None
        # fp16 needs the Trainer's loss scaling, and other networks branch on their input.
        if machine.device == "cuda" and arguments.bf16 and has_bert_layers(schedule.objective.body):
            self.graphed = GraphedSteps(schedule.objective, settings.accumulation)

    def compute_loss(self, model: Any, inputs: dict[str, torch.Tensor], **_: Any) -> torch.Tensor:
        return model(**inputs)

    def training_step(self, model: Any, inputs: dict[str, torch.Tensor], *_: Any) -> torch.Tensor:
        if self.graphed:
            loss = self.graphed({name: values.to(self.args.device) for name, values in inputs.items()})
        else:
            loss = super().training_step(model, inputs)
        self.tracker.add_loss(loss * self.args.gradient_accumulation_steps)
        return loss


class GraphedSteps:
    """CUDA graphs: records the forward and backward pass once for each shape of batch, and then replays it.

    A GPU finishes a batch of short posts sooner than Python can launch its kernels.
    """

    def __init__(self, model: nn.Module, accumulation: int) -> None:
        self._model, self._accumulation = model, accumulation
        self._weights = list(model.parameters())
        self._gradients = [torch.zeros_like(weight) for weight in self._weights]
        self._graphs: dict[tuple[Any, ...], tuple[Any, dict[str, Tensor], Tensor]] = {}
        self._memory, self._stream = torch.cuda.graph_pool_handle(), torch.cuda.Stream()

    def __call__(self, batch: dict[str, Tensor]) -> Tensor:
        """Add the batch's share to the gradients, and return its share of the loss."""
        if self._weights[0].grad is None:  # the optimiser has stepped
            torch._foreach_zero_(self._gradients)
            for weight, gradient in zip(self._weights, self._gradients, strict=True):
                weight.grad = gradient
        shape = tuple(values.shape for values in batch.values())
        if shape not in self._graphs:
            self._graphs[shape] = self._record({name: values.clone() for name, values in batch.items()})
        graph, inputs, loss = self._graphs[shape]
        for name, values in batch.items():
            inputs[name].copy_(values)
        graph.replay()
        return loss.clone()

    def _record(self, inputs: dict[str, Tensor]) -> tuple[Any, dict[str, Tensor], Tensor]:
        self._model.train()
        self._stream.wait_stream(torch.cuda.current_stream())
        # A dry run loads the kernels. It must use up no random numbers, or a resumed run would differ.
        with torch.random.fork_rng([torch.cuda.current_device()]), torch.cuda.stream(self._stream):
            self._step(inputs)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, self._memory, self._stream):
            loss, gradients = self._step(inputs)
            torch._foreach_add_(self._gradients, gradients)
        return graph, inputs, loss

    def _step(self, inputs: dict[str, Tensor]) -> tuple[Tensor, list[Tensor]]:
        loss = self._model(**inputs) / self._accumulation
        return loss.detach(), list(torch.autograd.grad(loss, self._weights))


def fingerprint(parts: Iterable[str | Array]) -> str:
    """A hash of the parts, and of the code that trains."""
    code = "".join(sorted(map(code_digest, Path(__file__).parent.glob("*.py"))))
    digest = hashlib.sha256()
    for part in (code, version("torch"), version("transformers"), *parts):
        content = part.encode() if isinstance(part, str) else np.ascontiguousarray(part).data
        digest.update(hashlib.sha256(content).digest())
    return digest.hexdigest()[:_DIGITS]


def own_state(checkpoints: Path, name: str) -> Path:
    """The subfolder, which may not exist yet, of the run with this fingerprint. Other runs' are deleted."""
    own = checkpoints / f"run-{name}"
    for stale in set(_states(checkpoints)) - {own}:
        shutil.rmtree(stale)
    return own


def discard_state(checkpoints: Path) -> None:
    """Only once the result is saved: until then, a kill would lose the whole run."""
    for state in _states(checkpoints):
        shutil.rmtree(state)
    with suppress(OSError):  # it may hold files that are not ours
        checkpoints.rmdir()


def _states(checkpoints: Path) -> list[Path]:
    return list(checkpoints.glob(f"run-{'[0-9a-f]' * _DIGITS}"))


def _seal(checkpoint: Path) -> None:
    """Mark a checkpoint as whole, once all its files are written."""
    (checkpoint / _SEAL).write_text(json.dumps(_sizes(checkpoint)), encoding="utf-8")


def _newest_whole(state: Path) -> Path | None:
    """The checkpoint to resume from. Half-written ones after it are deleted."""
    for checkpoint in sorted(state.glob("checkpoint-*"), key=lambda path: -int(path.name.split("-")[1])):
        with suppress(FileNotFoundError, ValueError):
            if json.loads((checkpoint / _SEAL).read_bytes()) == _sizes(checkpoint):
                return checkpoint
        shutil.rmtree(checkpoint)
    return None


def _sizes(checkpoint: Path) -> dict[str, int]:
    return {path.name: path.stat().st_size for path in checkpoint.iterdir() if path.name != _SEAL}
