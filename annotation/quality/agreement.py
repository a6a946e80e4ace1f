"""A project's agreement figures."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from annotation.accounts.roles import require_researcher
from annotation.current_labels import refresh_stale, resolve
from annotation.workspace import Workspace
from db import annotations, projects, sentences, team
from db.database import Connection
from db.records import Annotation, Person, Project
from rncrf.agreement import Agreement, PairAgreement, Versions, measure_agreement
from rncrf.parsers.plain import tokenize
from rncrf.spans import LABELS, OPINION, Label, Labels

DISPUTED_WORDS = 20
FIGURES = {"span_f1": "Exact F1", "overlap_f1": "Overlap F1", "kappa": "Kappa", "alpha": "Alpha"}


@dataclass(frozen=True, slots=True)
class AgreementReport:
    annotators: tuple[str, ...]
    shared: int
    """How many sentences two or more people labelled."""
    disputed: int
    labels: Mapping[Label, Agreement]


def agreement_report(
    workspace: Workspace, project_id: int, actor: Person | None
) -> AgreementReport:
    """Compare each person's latest labels. Adjudications and excluded people play no part."""
    require_researcher(workspace, actor)
    refresh_stale(workspace, project_id)
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        shared = list(_versions(connection, project, team.shared_keys(connection, project)))
        disputed = sentences.counts(connection, project).disputed
    return AgreementReport(
        annotators=tuple(sorted({name for one in shared for name in one.by_annotator})),
        shared=len(shared),
        disputed=disputed,
        labels={label: measure_agreement(shared, label) for label in LABELS},
    )


def latest_by_person(history: Iterable[Annotation]) -> dict[str, Labels]:
    """Return, by name, what each person who is not excluded last said of each label."""
    theirs: dict[str, list[Annotation]] = {}
    for annotation in history:
        if annotation.kind == "person" and not annotation.excluded:
            theirs.setdefault(annotation.author, []).append(annotation)
    return {name: _latest(own) for name, own in sorted(theirs.items())}


def report_to_json(report: AgreementReport) -> dict[str, Any]:
    """F1 is in percent, and an undefined figure is null."""
    by_label = report.labels.items()
    return {
        "annotators": list(report.annotators),
        "shared_sentences": report.shared,
        "disputed_sentences": report.disputed,
        **{
            name: {label: getattr(found, name) for label, found in by_label}
            for name in (*FIGURES, "sentences", "tokens")
        },
        "pairs": {
            label: [
                {**asdict(pair), "span_f1": pair.span_f1, "overlap_f1": pair.overlap_f1}
                for pair in found.pairs
            ]
            for label, found in by_label
        },
        "disputed_words": {
            label: [asdict(word) for word in found.disputed_words[:DISPUTED_WORDS]]
            for label, found in by_label
        },
    }


def spelt(found: Agreement | PairAgreement, figure: str) -> str:
    """Return one of `FIGURES` as it is shown."""
    value = getattr(found, figure)
    return "–" if value is None else f"{value:.{1 if figure.endswith('f1') else 3}f}"


def _latest(own: Sequence[Annotation]) -> Labels:
    # An annotation of opinions alone holds links to the given aspects, which `resolve` drops.
    links = [one.labels.links for one in own if OPINION in one.labels.covers]
    return replace(resolve(own), links=links[-1] if links else ())


def _versions(connection: Connection, project: Project, keys: Sequence[int]) -> Iterator[Versions]:
    histories = annotations.histories(connection, project, keys)
    for key, stored in sentences.by_keys(connection, project, keys).items():
        sentence = stored.sentence
        sentence = replace(sentence, tokens=sentence.tokens or tokenize(sentence.text))
        yield Versions(sentence, latest_by_person(histories[key]))
