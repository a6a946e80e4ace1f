"""Where the work runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch

from rncrf.errors import RncrfError


def choose_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if _gpu_works() else "cpu")
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise RncrfError(f'The device "{name}" is not available. Use "cpu" or "auto".') from error


@cache
def _gpu_works() -> bool:
    """A card may be too old for this build of torch, or full."""
    try:
        return torch.cuda.is_available() and bool(torch.ones(1, device="cuda").sum().item())
    except RuntimeError:
        return False


def device_if_present(name: str) -> torch.device:
    """Return a saved model's device, or the CPU on a machine without it."""
    try:
        return choose_device(name)
    except RncrfError:
        return torch.device("cpu")


def fastest_precision(device: torch.device) -> torch.dtype:
    """Return bfloat16 on a processor that multiplies it natively. Emulated, it is far slower."""
    in_use = device.type == "cpu" and torch.backends.cpu.get_cpu_capability() == "AVX512"
    native = in_use and torch.cpu.get_capabilities().get("avx512_bf16")
    return torch.bfloat16 if native else torch.float32


@contextmanager
def one_thread(wanted: bool = True) -> Iterator[None]:
    """Keep torch to one thread: products this small gain less from more than waiting costs."""
    threads = torch.get_num_threads()
    if wanted:
        torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
