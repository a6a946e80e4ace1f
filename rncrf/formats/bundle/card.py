"""A dataset's card: its counts and provenance, in the form that Hugging Face reads."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Final

from rncrf.formats.base.target import WriteOptions
from rncrf.tags import TAGS

COUNTED: Final = ("Sentences", "Tokens", "Aspects", "Opinions", "Links")

_FEATURES: Final = """\
dataset_info:
  features:
  - {name: id, dtype: string}
  - {name: text, dtype: string}
  - name: spans
    list:
    - {name: start, dtype: int32}
    - {name: end, dtype: int32}
    - {name: label, dtype: string}
    - {name: polarity, dtype: string}
  - {name: covers, list: string}
  - name: links
    list:
    - {name: aspect, list: int32}
    - {name: opinion, list: int32}
    - {name: polarity, dtype: string}
  - {name: tokens, list: string}
  - {name: tags, list: string}
  - {name: review_id, dtype: string}
  - {name: position, dtype: int32}
  - {name: predicted, dtype: bool}"""


@dataclass(frozen=True, slots=True)
class Provenance:
    """Where a dataset came from. All of it is plain text, apart from the guidelines."""

    name: str
    sources: tuple[str, ...] = ()
    """The imported files, each with its credit."""
    annotators: Mapping[str, int] = field(default_factory=dict)
    """How many sentences each person or file labelled."""
    selection: Mapping[str, int] = field(default_factory=dict)
    """How many sentences were chosen in each way, such as "At random"."""
    parser: str | None = None
    notes: tuple[str, ...] = ()
    """Anything else that a user of the data should know, such as agreement figures."""
    guidelines: str = ""
    """Markdown, which the bundle holds as a file of its own."""


def render_card(
    card: Provenance,
    counts: Mapping[str, Counter[str]],
    options: WriteOptions,
    *,
    fixed_test: bool,
    left_out: int,
) -> str:
    files = [f"  - {{split: {_hub_name(split)}, path: {split}.jsonl}}" for split in counts]
    lines = [
        "---",
        "task_categories: [token-classification]",
        "configs:",
        "- config_name: default",
        "  data_files:",
        *files,
        _FEATURES,
        "---",
        "",
    ]
    lines += [
        f"# {_plain(card.name)}",
        "",
        "Review sentences with their aspect and opinion terms.",
        "",
    ]
    if options.predicted:
        lines += ["**The spans are a model's predictions. Nobody has checked them.**", ""]
    lines += [
        "## Counts",
        "",
        f"| Split | {' | '.join(COUNTED)} |",
        "|---" + "|--:" * len(COUNTED) + "|",
    ]
    lines += [
        f"| {split} | {' | '.join(f'{count[name]:,}' for name in COUNTED)} |"
        for split, count in counts.items()
    ]
    lines += ["", "## Splits", "", _splits(options, fixed_test, left_out), ""]
    lines += [
        "## How the sentences were chosen",
        "",
        *(_counted(card.selection) or ["This was not recorded."]),
        "",
    ]
    if card.selection:
        lines += [
            "Sentences that a model chose are not a random sample of the source, "
            "so scores on them may not carry over to it.",
            "",
        ]
    sections = {
        "Sources": [f"- {_plain(source)}" for source in card.sources],
        "Who labelled": _counted(card.annotators),
        "Notes": [f"- {_plain(note)}" for note in card.notes],
    }
    for title, entries in sections.items():
        lines += [f"## {title}", "", *entries, ""] if entries else []
    lines += ["## Files", "", *_files(card), ""]
    return "\n".join(lines)


def _hub_name(split: str) -> str:
    return "validation" if split == "dev" else split


def _splits(options: WriteOptions, fixed_test: bool, left_out: int) -> str:
    drawn = (
        f"About {options.dev_share:.0%} of the other sentences are dev"
        if fixed_test
        else f"About {options.dev_share:.0%} of the sentences are dev "
        f"and {options.test_share:.0%} test"
    )
    return " ".join(
        [
            *["The test split was fixed at import."] * fixed_test,
            f"{drawn}, drawn with seed {options.seed}.",
            "A review, and all copies of a text, stay in one split.",
            *[f"Sentences left out for sharing a text or review with the test split: {left_out:,}."]
            * bool(left_out),
        ]
    )


def _files(card: Provenance) -> list[str]:
    tokens = f"Tokens come from the parser {_plain(card.parser)}." if card.parser else ""
    return [
        "- `SPLIT.jsonl`: a sentence on each line. Spans are half-open offsets into `text`, "
        "in code points. `covers` names the labels that were looked for.",
        f"- `SPLIT.bio`: a token and its tag on each line. {tokens}".rstrip(),
        f"- `tags` are {', '.join(f'`{tag}`' for tag in TAGS)}.",
        *["- `GUIDELINES.md`: the labelling guidelines."] * bool(card.guidelines),
    ]


def _counted(counts: Mapping[str, int]) -> list[str]:
    return [f"- {_plain(name)}: {count:,}" for name, count in sorted(counts.items())]


def _plain(text: str) -> str:
    """Keep a user's text from being read as Markdown, HTML or LaTeX."""
    return re.sub(r"[\\`*_\[\]<>|$#~&!]", r"\\\g<0>", " ".join(text.split()))
