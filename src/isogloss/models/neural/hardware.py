"""The device to run on, and the arithmetic that is fastest there."""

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


@cache
def hardware() -> Hardware:
    if torch.cuda.is_available():
        bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
        return Hardware("cuda", torch.bfloat16 if bfloat16 else torch.float16, 16, 65_536)
    if torch.backends.mps.is_available():
        return Hardware("mps", None, 16, 8192)
    return Hardware("cpu", torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else None, 2, 2048)
