"""A project's agreement figures."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from annotation.accounts.roles import require_researcher
from annotation.current_labels import by_person, refresh_stale, resolve
from annotation.workspace import Workspace
from db import projects
from db.engine.database import Connection
from db.labels import annotations, team
from db.records import Annotation, Person, Project
from db.texts import sentences
from rncrf.metrics.agreement import Agreement, PairAgreement, Versions, measure_agreement
from rncrf.metrics.quad_agreement import QuadAgreement, measure_quad_agreement
from rncrf.text.labels import LABELS, Label, Labels
from rncrf.text.tokenising import tokenize

DISPUTED_WORDS = 20
FIGURES = {"span_f1": "Exact F1", "overlap_f1": "Overlap F1", "kappa": "Kappa", "alpha": "Alpha"}
QUAD_FIGURES = {
    "link_f1": "Link F1",
    "triplet_f1": "Triplet F1",
    "quad_f1": "Quad F1",
    "polarity_alpha": "Polarity alpha",
    "category_alpha": "Category alpha",
}


@dataclass(frozen=True, slots=True)
class AgreementReport:
    annotators: tuple[str, ...]
    shared: int
    """How many sentences two or more people labelled."""
    disputed: int
    labels: Mapping[Label, Agreement]
    quads: QuadAgreement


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
        quads=measure_quad_agreement(shared),
    )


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
        **({"quads": _quads_to_json(report.quads)} if report.quads.figures else {}),
    }


def _quads_to_json(found: QuadAgreement) -> dict[str, Any]:
    return {
        "sentences": found.sentences,
        **{name: asdict(one) for name, one in found.figures.items()},
    }


def spelt(found: Agreement | PairAgreement, figure: str) -> str:
    """Return one of `FIGURES` as it is shown."""
    return spelt_value(getattr(found, figure), figure)


def spelt_value(value: float | None, figure: str) -> str:
    return "–" if value is None else f"{value:.{1 if figure.endswith('f1') else 3}f}"


def _versions(connection: Connection, project: Project, keys: Sequence[int]) -> Iterator[Versions]:
    histories = annotations.histories(connection, project, keys)
    for key, stored in sentences.by_keys(connection, project, keys).items():
        sentence = stored.sentence
        sentence = replace(sentence, tokens=sentence.tokens or tokenize(sentence.text))
        yield Versions(sentence, _latest_by_person(histories[key]))


def _latest_by_person(history: Sequence[Annotation]) -> dict[str, Labels]:
    """Return, by name, what each person who is not excluded last said of each label and part.

    The given spans that they kept are there for the sake of their quads, but are not covered.
    """
    return {
        name: replace(resolve(own), covers=_answered(history, own[0].person_id))
        for name, own in by_person(history).items()
    }


def _answered(history: Iterable[Annotation], person_id: int | None) -> frozenset[Label]:
    own = (one for one in history if one.kind == "person" and one.person_id == person_id)
    return frozenset(label for one in own for label in one.labels.covers)
