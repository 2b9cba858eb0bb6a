"""The device to run on, and the arithmetic that is fastest there."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import torch


@dataclass(frozen=True)
class Hardware:
    device: str
    half: Any  # the 16-bit type that this hardware multiplies natively, or None
    width_multiple: int  # kernels are prepared for each shape of batch, so fewer shapes are faster
    prediction_tokens: int  # in one batch

    def autocast(self) -> Any:
        return torch.autocast(self.device, self.half, enabled=self.half is not None)

    @contextmanager
    def repeatable(self) -> Iterator[None]:
        """Make a GPU sum gradients in a fixed order, so that the same seed gives the same weights."""
        before = torch.are_deterministic_algorithms_enabled()
        torch.utils.deterministic.fill_uninitialized_memory = False
        torch.use_deterministic_algorithms(before or self.device == "cuda")
        try:
            yield
        finally:
            torch.use_deterministic_algorithms(before)


@cache
def hardware() -> Hardware:
    if torch.cuda.is_available():
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # cuBLAS needs it to be repeatable
        bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
        return Hardware("cuda", torch.bfloat16 if bfloat16 else torch.float16, 16, 65_536)
    if torch.backends.mps.is_available():
        return Hardware("mps", None, 16, 8192)
    return Hardware("cpu", torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else None, 2, 2048)
