"""Where a project's sentences and labels came from, for its dataset card."""

from collections.abc import Mapping

from annotation.accounts.roles import OPERATOR
from annotation.labelling.guidelines import guidelines_of
from annotation.quality.agreement import FIGURES, QUAD_FIGURES, agreement_report, spelt
from annotation.suggestions.sources import title as source_title
from annotation.wording import counted
from annotation.workspace import Workspace
from db.engine.database import Connection
from db.labels import annotations
from db.learning import models
from db.predictions import suggestions
from db.records import Project
from db.texts import imports
from rncrf.formats.bundle.card import Provenance
from rncrf.text.languages import LANGUAGES

_CHOSEN = {
    "uncertain": "Because the model was unsure of them",
    "random": "At random",
    "diverse": "For variety",
    "test": "As test sentences",
    "audit": "At random and blind, for an audit",
    "agreement": "For a second, blind annotation",
    "edit": "Opened for correction",
    "review": "Because cross-validated models disagreed with their labels",
}


def provenance(
    connection: Connection, project: Project, agreement: Mapping[str, str]
) -> Provenance:
    files = imports.files(connection, project)
    reasons = annotations.reasons(connection, project)
    return Provenance(
        name=project.name,
        sources=(
            *filter(None, [project.settings.source]),
            *(": ".join(filter(None, [one.file_name, one.credit])) for one in files),
        ),
        annotators=annotations.authors(connection, project),
        selection={text: reasons[reason] for reason, text in _CHOSEN.items() if reason in reasons},
        parser=project.parser,
        guidelines=guidelines_of(project.settings),
        language=LANGUAGES[project.settings.language].primary,
        licence=project.settings.licence,
        citation=project.settings.citation,
        suggestions=_suggestions(connection, project),
        agreement=agreement,
    )


def agreement_figures(workspace: Workspace, project_id: int) -> dict[str, str]:
    report = agreement_report(workspace, project_id, OPERATOR)
    figures = {"Sentences that two or more people labelled": f"{report.shared:,}"}
    for label, found in report.labels.items():
        if found.sentences:
            each = (f"{title} {spelt(found, name)}" for name, title in FIGURES.items())
            figures[f"{label.title()}s"] = ", ".join(each)
    for name, figure in report.quads.figures.items():
        if figure.value is not None:
            figures[QUAD_FIGURES[name]] = f"{figure.value:.{1 if name.endswith('f1') else 3}f}"
    return figures


def _suggestions(connection: Connection, project: Project) -> dict[str, str]:
    bases = sorted({one.base for one in models.listed(connection, project) if one.base})
    started = f", started from {' and '.join(bases)}" if bases else ""
    names: dict[int | None, str] = {None: f"The project's own model{started}"}
    names |= {one.id: source_title(one) for one in suggestions.listed(connection, project)}
    return {
        names.get(source, "A source that was removed"): (
            f"at {counted(seen.shown, 'save')}, of which {seen.accepted:,} left them unchanged"
        )
        for source, seen in suggestions.acceptances(connection, project).items()
        if seen.shown
    }
