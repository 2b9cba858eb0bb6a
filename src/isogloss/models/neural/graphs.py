"""CUDA graphs. A GPU finishes a batch of short posts sooner than Python can launch its kernels."""

from typing import Any

import torch
from torch import Tensor, nn


class GraphedSteps:
    """Records the forward and backward pass once for each shape of batch, and then replays it."""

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
        # A rehearsal loads the kernels. It must use up no random numbers, or a resumed run would differ.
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
