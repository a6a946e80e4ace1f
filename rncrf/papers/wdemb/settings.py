"""What can be chosen about training embeddings."""

import math
from dataclasses import dataclass
from typing import Final

from rncrf.errors import RncrfError

MAX_HOPS: Final = 3
BINS: Final = 15
MINIMUM_TOKENS: Final = 20_000
MINIMUM_WORDS: Final = 50
NO_TREES: Final = (
    "Embeddings are learnt from dependency trees, and this text has none. "
    "Parse it with Stanza or spaCy (--parser), or give a CoNLL-U file."
)
_TOKENS_OF_PRACTICE: Final = 5_000_000


@dataclass(frozen=True, slots=True)
class EmbeddingSettings:
    """The paper's values, but for the schedule: its rate of 0.001 needs far more text."""

    dimension: int = 100
    window: int = 5
    word_negatives: int = 5
    path_negatives: tuple[int, int, int] = (5, 3, 2)
    """For paths of one, two and three hops."""
    minimum_count: int = 10
    learning_rate: float = 0.005
    epochs: int | None = None
    """By default, from 3 for a large corpus to 30 for a small one."""
    seed: int = 0
    threads: int = 1
    """Threads update the vectors without locks, so only one thread repeats itself exactly."""

    def __post_init__(self) -> None:
        for name in ("dimension", "window", "minimum_count", "learning_rate", "epochs", "threads"):
            value = getattr(self, name)
            if value is not None and not 0 < value < math.inf:
                raise RncrfError(f"The {name.replace('_', ' ')} must be above 0, not {value}.")

    def epochs_for(self, tokens: int) -> int:
        return self.epochs or min(30, max(3, round(_TOKENS_OF_PRACTICE / tokens)))


def shortage(tokens: int, sentences: int) -> str | None:
    """Say how much more text is needed, unless there is enough."""
    if tokens >= MINIMUM_TOKENS:
        return None
    wanted = math.ceil(MINIMUM_TOKENS * sentences / tokens) if tokens else MINIMUM_TOKENS // 15
    return (
        f"There is too little text for embeddings: {tokens:,} tokens, where at least "
        f"{MINIMUM_TOKENS:,} are needed and a million is far better. Add {wanted - sentences:,} or "
        "more sentences of reviews; they need no labels."
    )
