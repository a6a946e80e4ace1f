"""How often our own processes look for reference cycles. The library leaves that to its caller."""

import gc


def collect_rarely() -> None:
    """By default Python walks its whole heap again and again, for a quarter of torch's import."""
    gc.set_threshold(50_000)
