"""A dataset's card: its counts and provenance, in the form that Hugging Face reads."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Final

from rncrf.formats.target import WriteOptions
from rncrf.text.labels import ASPECT, Part
from rncrf.text.sentences import Sentence
from rncrf.text.tags import TAGS

COUNTED: Final = ("Sentences", "Tokens", "Aspects", "Opinions", "Links")
FILES: Final = {
    "bio": (".bio", "a token and its tag on each line"),
    "conllu": (".conllu", "the trees, with the tags in MISC"),
    "semeval": (".xml", "SemEval-2014 XML, with opinion terms added"),
    "semeval16": (".xml", "SemEval-2015 and 2016 XML: target, category and polarity"),
    "aste": (
        ".aste.txt",
        "triplets as word indices, of the sentences that have any with both ends",
    ),
    "asqp": (".asqp.txt", "quads as terms, with NULL for an implicit end"),
    "acos": (
        ".acos.tsv",
        "quads as ranges of words; 0, 1 and 2 are negative, neutral and positive",
    ),
}
"""The suffix and the description of each format that a bundle may hold beside JSONL."""

_HUB_LICENCE: Final = re.compile(
    r"mit|apache-2\.0|cc0-1\.0|cc-by(?:-nc)?(?:-sa|-nd)?-4\.0|odbl|odc-by|[al]?gpl-3\.0|bsd-[23]-clause"
)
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
  - name: quads
    list:
    - {name: aspect, list: int32}
    - {name: opinion, list: int32}
    - {name: category, dtype: string}
    - {name: polarity, dtype: string}
  - {name: parts, list: string}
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
    """Anything else that a user of the data should know."""
    guidelines: str = ""
    """Markdown, which the bundle holds as a file of its own."""
    language: str | None = None
    licence: str | None = None
    citation: str | None = None
    suggestions: Mapping[str, str] = field(default_factory=dict)
    """For each model or file whose suggestions people saw, how often."""
    agreement: Mapping[str, str] = field(default_factory=dict)
    baseline: Mapping[str, str] = field(default_factory=dict)
    """A model's scores on these very splits, and how it was trained."""
    withheld: int = 0
    """How many training sentences were left out, as they would give the test split away."""
    columns: tuple[str, ...] | None = None
    """The source's columns that go with each sentence. `None` where nobody has chosen."""
    release: Mapping[str, str] = field(default_factory=dict)
    """Its number and date, and what changed since the last."""
    quality: tuple[str, ...] = ()
    """What is known of the sentences that a model filled in."""
    further_files: Mapping[str, str] = field(default_factory=dict)


@dataclass(slots=True)
class SplitCounts:
    totals: Counter[str] = field(default_factory=Counter)
    polarities: Counter[str] = field(default_factory=Counter)
    categories: Counter[str] = field(default_factory=Counter)
    implicit: Counter[str] = field(default_factory=Counter)
    parts: set[Part] = field(default_factory=set)
    has_trees: bool = False

    def add(self, sentence: Sentence, tokens: int) -> None:
        labels = sentence.labels
        aspects, parts = len(labels.of(ASPECT)), labels.parts
        self.totals.update(
            Sentences=1,
            Tokens=tokens,
            Aspects=aspects,
            Opinions=len(labels.spans) - aspects,
            Links=len(labels.links),
        )
        self.parts |= parts
        self.has_trees = self.has_trees or sentence.has_tree
        for quad in labels.quads:
            self.polarities.update(filter(None, [quad.polarity]))
            self.categories.update(filter(None, [quad.category]))
            if "links" in parts and not all(quad.ends):
                self.implicit[
                    "Opinion" if quad.aspect else "Aspect" if quad.opinion else "Both"
                ] += 1
            elif not any(quad.ends):
                self.implicit["Aspect"] += 1


def render_card(
    card: Provenance,
    counts: Mapping[str, SplitCounts],
    formats: Sequence[str],
    options: WriteOptions,
    fixed_test: bool,
) -> str:
    files = [f"  - {{split: {_hub_name(split)}, path: {split}.jsonl}}" for split in counts]
    lines = [
        "---",
        "task_categories: [token-classification]",
        *[f"language: [{json.dumps(card.language)}]"] * bool(card.language),
        *(_hub_licence(card.licence) if card.licence else ()),
        "configs:",
        "- config_name: default",
        "  data_files:",
        *files,
        _FEATURES,
        *_column_features(card.columns or ()),
        "---",
        "",
    ]
    lines += [
        f"# {_plain(card.name)}",
        "",
        "Review sentences with their aspect and opinion terms.",
        "",
    ]
    facts = {**card.release, "Language": card.language, "Licence": card.licence}
    lines += [*_entries({name: fact or "not stated" for name, fact in facts.items()}), ""]
    if options.predicted:
        lines += ["**The spans are a model's predictions. Nobody has checked them.**", ""]
    lines += [
        "## Counts",
        "",
        f"| Split | {' | '.join(COUNTED)} |",
        "|---" + "|--:" * len(COUNTED) + "|",
    ]
    lines += [
        f"| {split} | {' | '.join(f'{count.totals[name]:,}' for name in COUNTED)} |"
        for split, count in counts.items()
    ]
    lines += _table("Polarity", {split: count.polarities for split, count in counts.items()})
    lines += _table("Category", {split: count.categories for split, count in counts.items()})
    lines += _table("Implicit end", {split: count.implicit for split, count in counts.items()})
    lines += ["", "## Splits", "", _splits(options, fixed_test, card), ""]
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
        "Suggestions that were shown": _entries(card.suggestions),
        "Agreement": _entries(card.agreement),
        "The whole training set, filled in": [f"- {_plain(note)}" for note in card.quality],
        "Baseline": _entries(card.baseline),
        "Notes": [f"- {_plain(note)}" for note in card.notes],
        "Citation": _fenced(card.citation) if card.citation else [],
    }
    for title, entries in sections.items():
        lines += [f"## {title}", "", *entries, ""] if entries else []
    lines += ["## Files", "", *_files(card, formats), ""]
    return "\n".join(lines)


def _hub_name(split: str) -> str:
    return "validation" if split == "dev" else split


def _splits(options: WriteOptions, fixed_test: bool, card: Provenance) -> str:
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
            *["A sentence keeps its split in every later release."] * bool(card.release),
            *[f"Left out for sharing a text or review with the test split: {card.withheld:,}."]
            * bool(card.withheld),
        ]
    )


def _files(card: Provenance, formats: Sequence[str]) -> list[str]:
    has_parser = card.parser not in (None, "none")
    tokens = f"Tokens come from the parser {_plain(card.parser or '')}." if has_parser else ""
    return [
        "- `SPLIT.jsonl`: a sentence on each line. Spans are half-open offsets into `text`, "
        "in code points. `covers` names the labels that were looked for, and `parts` "
        "says the same of links, polarities and categories.",
        *(f"- `SPLIT{FILES[format][0]}`: {FILES[format][1]}." for format in formats),
        f"- `tags` are {', '.join(f'`{tag}`' for tag in TAGS)}. {tokens}".rstrip(),
        *(f"- `{name}`: {what}." for name, what in card.further_files.items()),
        *["- `GUIDELINES.md`: the labelling guidelines."] * bool(card.guidelines),
    ]


def _hub_licence(licence: str) -> list[str]:
    """The Hub knows ids such as cc-by-4.0. Any other licence needs a name of the same form."""
    id = "-".join(re.findall(r"[a-z0-9.]+", licence.lower())) or "custom"
    if _HUB_LICENCE.fullmatch(id):
        return [f'license: "{id}"']
    return ['license: "other"', f'license_name: "{id}"']


def _column_features(columns: Sequence[str]) -> list[str]:
    named = [f"    - {{name: {_yaml_text(name)}, dtype: string}}" for name in columns]
    return ["  - name: columns", "    struct:", *named] if columns else []


def _yaml_text(text: str) -> str:
    """JSON's escapes are YAML's too, but for the pairs that stand for an emoji."""
    return (
        '"' + "".join(c if c.isascii() and c.isalnum() else f"\\U{ord(c):08x}" for c in text) + '"'
    )


def _table(title: str, counts: Mapping[str, Counter[str]]) -> list[str]:
    """Count quads by one of their parts, the commonest first."""
    total: Counter[str] = sum(counts.values(), Counter())
    rows = [
        f"| {_plain(name)} | {' | '.join(f'{count[name]:,}' for count in counts.values())} |"
        for name in sorted(total, key=lambda name: (-total[name], name))
    ]
    header = ["", f"| {title} | {' | '.join(counts)} |", "|---" + "|--:" * len(counts) + "|"]
    return header + rows if rows else []


def _entries(entries: Mapping[str, str]) -> list[str]:
    return [f"- {_plain(name)}: {_plain(value)}" for name, value in entries.items()]


def _fenced(text: str) -> list[str]:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return [fence, text.strip(), fence]


def _counted(counts: Mapping[str, int]) -> list[str]:
    return [f"- {_plain(name)}: {count:,}" for name, count in sorted(counts.items())]


def _plain(text: str) -> str:
    """Keep a user's text from being read as Markdown, HTML or LaTeX."""
    return re.sub(r"[\\`*_\[\]<>|$#~&!]", r"\\\g<0>", " ".join(text.split()))
