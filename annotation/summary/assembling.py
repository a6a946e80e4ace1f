"""Making a snapshot from a project's labels and predictions, outside the web process."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, Final

import numpy as np
import pandas as pd
from filelock import FileLock

from annotation.summary import checking, snapshot
from annotation.summary.columns import Columns, columns_in
from annotation.summary.encoder import SentenceEncoder, load_encoder
from annotation.summary.grouping import find_leaders, find_titles
from annotation.summary.mentions import PEOPLE, tables_of
from annotation.summary.snapshot import Facts, Tables
from annotation.summary.stars import stars_in
from annotation.summary.themes.clauses import clauses_of
from annotation.summary.themes.finding import find_themes, no_clauses, outgrown
from annotation.workspace import Workspace
from db import projects
from db.predictions import summaries, themes
from db.predictions.summaries import Tagged
from db.texts import imports, sentences
from rncrf.system.progress import Progress
from rncrf.text.column_polarity import TEXT_POLARITY
from rncrf.text.labels import Labels

_REPORTED_EVERY: Final = 2000


def store_snapshot(
    workspace: Workspace,
    project_id: int,
    facts: Facts,
    unaided: Mapping[int, Labels],
    progress: Progress,
) -> None:
    """`unaided` has what the model makes of each test sentence without its labels."""
    texts: dict[int, str] = {}
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        total = sentences.counts(connection, project).sentences

        def read() -> Iterator[Tagged]:
            for one in summaries.read_tagged(connection, project):
                if not len(texts) % _REPORTED_EVERY:
                    progress("Counting the mentions", len(texts) / total)
                texts[one.key] = one.text
                yield one

        language = project.settings.language
        found, mentions = tables_of(read(), language)
        reviews = dict(summaries.reviews_of(connection, project))
        sample = checking.sample_of(connection, project)
        # A model that has learnt from test sentences makes too few mistakes in them.
        fair = {} if facts.tainted else unaided
        checks, frozen = checking.checks_of(connection, project, sample, texts, fair)
        files = tuple(imports.files(connection, project))
    found = found.assign(review=found.key.map(reviews), is_frozen=found.key.isin(frozen))

    encoder = load_encoder(project, workspace.cache, progress)
    clauses = no_clauses()
    if encoder:
        read_clauses = _in_context(clauses_of(texts.items()), found, columns_in(workspace, files))
        clauses = _with_themes(workspace, project_id, encoder, read_clauses, mentions, progress)

    progress("Grouping the terms", None)
    counts = (
        mentions.term[(mentions.category == "") & (mentions.term != "")].value_counts().to_dict()
    )
    leaders = find_leaders(counts, encoder, language)
    titles = find_titles(counts, leaders, language)
    packed = snapshot.pack(Tables(found, mentions, clauses, checks, leaders, titles))
    facts = replace(
        facts,
        by_meaning=encoder is not None,
        sample=sample.identity if sample else None,
        label_revision=project.label_revision,
    )
    with workspace.database.write() as connection:
        projects.get(connection, project_id)
        snapshot.store(connection, project_id, facts, packed)


def _in_context(clauses: Any, found: Any, columns: Columns) -> Any:
    """Add what `find_themes` needs. A column for praise or blame says more than the stars do."""
    stars = stars_in(columns)
    leaning = stars.leaning if stars else np.zeros(len(columns.row_ids))
    if TEXT_POLARITY in columns.names:
        sides = [columns[TEXT_POLARITY].matching([one], None) for one in ("negative", "positive")]
        leaning = np.select(sides, [-1.0, 1.0], leaning)
    context = {
        "key": found.key,
        "review": found.review,
        "stars": leaning[columns.row_ids.searchsorted(found.row_id)],
        "is_labelled": found.source == PEOPLE,
    }
    return clauses.merge(pd.DataFrame(context), on="key")


def _with_themes(
    workspace: Workspace,
    project_id: int,
    encoder: SentenceEncoder,
    clauses: Any,
    mentions: Any,
    progress: Progress,
) -> Any:
    """Store the new themes. The screen and the command may both be at it, so one waits."""
    total = len(clauses)
    with FileLock(workspace.project_folder(project_id) / ".themes.lock"):
        with workspace.database.read() as connection:
            known = themes.listed(connection, project_id)
        gone = outgrown(known, encoder.name, total)
        kept = [one for one in known if one.number not in gone]
        # No number comes back, as a link or the last snapshot may still hold it.
        first = max((one.number for one in known), default=0) + 1
        clauses, new = find_themes(clauses, mentions, encoder, encoder.name, kept, first, progress)
        with workspace.database.write() as connection:
            projects.get(connection, project_id)
            # A researcher may have named one meanwhile.
            gone &= outgrown(themes.listed(connection, project_id), encoder.name, total)
            themes.remove(connection, project_id, gone)
            themes.add(connection, project_id, new)
    return clauses
