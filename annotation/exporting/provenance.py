"""Where a project's sentences and labels came from, for its dataset card."""

from annotation.labelling.guidelines import DEFAULT_GUIDELINES
from db import annotations, imports
from db.database import Connection
from db.records import Project
from rncrf.formats.bundle.archive import Provenance

_CHOSEN = {
    "uncertain": "Because the model was unsure of them",
    "random": "At random",
    "diverse": "For variety",
    "test": "As test sentences",
    "agreement": "For a second, blind annotation",
    "edit": "Opened for correction",
    "review": "Because cross-validated models disagreed with their labels",
}


def provenance(connection: Connection, project: Project) -> Provenance:
    files = imports.files(connection, project)
    reasons = annotations.reasons(connection, project)
    return Provenance(
        name=project.name,
        sources=tuple(": ".join(filter(None, [one.file_name, one.credit])) for one in files),
        annotators=annotations.authors(connection, project),
        selection={text: reasons[reason] for reason, text in _CHOSEN.items() if reason in reasons},
        parser=project.parser,
        guidelines=project.settings.guidelines or DEFAULT_GUIDELINES,
    )
