"""What an experiment is: systems, the data sets they run on, and the paper's figures."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from rncrf.papers.reproduce.materials import Materials, Split
from rncrf.text.labels import BOTH, Label, Span
from rncrf.text.sentences import Sentence

Column = tuple[str, Label]
"""A data set and a label."""


@dataclass(frozen=True, slots=True)
class Trial:
    """All that a system sees in one run. `test` has no labels, and `train` only the system's."""

    materials: Materials
    dataset: str
    train: Sequence[Sentence]
    test: Sequence[Sentence]
    seed: int
    vectors: str | None
    """A source for `load_vectors`, if the system takes vectors."""


@dataclass(frozen=True, slots=True)
class System:
    """One row of a table. Experiments that hold the same system share its runs."""

    name: str
    tag: Callable[[Trial], Sequence[Sequence[Span]]]
    """Trains, and tags the test sentences. A module's function or a partial of one, because it
    is sent to other processes."""
    recipe: str = ""
    """Its settings as text. A stored result is used again only while this is the same."""
    labels: frozenset[Label] = BOTH
    published: Mapping[Column, float] = field(default_factory=dict)
    seeded: bool = True
    """False if every seed gives the same result, so that one run is enough."""
    takes_vectors: bool = False
    """Whether it runs once for each choice of `--vectors`."""
    position: float | None = None
    """Its place on the axis of a sweep."""


@dataclass(frozen=True, slots=True)
class Experiment:
    """A table of a paper, or with an `axis`, a curve."""

    name: str
    title: str
    datasets: tuple[str, ...]
    systems: tuple[System, ...]
    split: Split = "test"
    axis: str | None = None
    comparisons: tuple[tuple[str, str], ...] = ()
    """Pairs of systems, by name, whose difference is tested for significance."""
    quoted: Mapping[str, Mapping[Column, float]] = field(default_factory=dict)
    """Other people's systems, whose figures the paper only cites."""
    note: str = ""
