"""A project's mentions as they stand now, and the part of them that a figure counts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Final

import numpy as np
import pandas as pd

from annotation.accounts.roles import require_researcher
from annotation.summary import snapshot
from annotation.summary.columns import Bins, Columns, Filters, Indices, columns_in
from annotation.summary.grouping import group_name
from annotation.summary.mentions import SIGNS, tables_of
from annotation.summary.snapshot import Facts
from annotation.workspace import Workspace
from db import projects
from db.predictions import summaries
from db.records import Person, Project
from db.texts import imports

RELABELLED_AT_ONCE: Final = 500
"""Labels that are newer than the snapshot are read on every visit, up to so many sentences'."""


@dataclass(frozen=True)
class Selection:
    """`sentences` and `mentions` are `mentions.tables_of`'s, with more columns.

    Both have `row`, an index into `columns`. Mentions have their `group`, the `unit` by which they
    are grouped, and `is_hidden` for the sentences that must be labelled without suggestions.
    """

    project: Project
    facts: Facts
    columns: Columns
    sentences: Any
    mentions: Any
    uncounted: int
    """How many of the project's sentences, or of the changes to their labels, it lacks."""
    filters: Filters

    def where(self, filters: Filters) -> "Selection":
        return replace(self._in_rows(self.columns.matching(filters)), filters=filters)

    def in_bin(self, bins: Bins, name: str) -> "Selection":
        return self._in_rows((np.array(bins.names, object) == name)[bins.of_row])

    def about(self, group: str | None, sign: str | None = None) -> "Selection":
        """Narrow the mentions, and not the sentences."""
        mentions = self.mentions
        if group is not None:
            mentions = mentions[mentions.group == group]
        if sign is not None:
            mentions = mentions[mentions.sign == SIGNS.index(sign)]
        return replace(self, mentions=mentions)

    @cached_property
    def shown(self) -> Any:
        """The mentions whose words may be put on screen."""
        return self.mentions[~self.mentions.is_hidden]

    def _in_rows(self, chosen: Any) -> "Selection":
        if chosen.all():
            return self
        sentences, mentions = (one[chosen[one.row]] for one in (self.sentences, self.mentions))
        return replace(self, sentences=sentences, mentions=mentions)


def read_summary(workspace: Workspace, project_id: int, actor: Person | None) -> Selection | None:
    """Return everything, or `None` if the project has never been summarised."""
    require_researcher(workspace, actor)
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        if (stored := snapshot.load(connection, project_id)) is None:
            return None
        facts, (sentences, mentions, leaders) = stored
        files = tuple(imports.files(connection, project))
        changed = summaries.relabelled_since(connection, project, facts.label_revision)
        changed = [*map(int, np.array(changed)[np.isin(changed, sentences.key)])]
        if keys := changed[:RELABELLED_AT_ONCE]:
            newer = tables_of(summaries.read_tagged(connection, project, keys))
            sentences, mentions = (
                pd.concat([old[~old.key.isin(keys)], new]).sort_values("key", kind="stable")
                for old, new in zip((sentences, mentions), newer, strict=True)
            )
        hidden = summaries.awaiting_unaided_labels(connection, project)
        chosen = summaries.chosen_groups(connection, project_id)
    present = sentences.import_id.isin([file.id for file in files])
    if not present.all():
        sentences = sentences[present]
        mentions = mentions[mentions.key.isin(sentences.key)]
    columns = columns_in(workspace, files)
    rows: Indices = columns.row_ids.searchsorted(sentences.row_id)
    units, groups = _grouped(mentions, project, leaders, chosen)
    mentions = mentions.assign(
        row=rows[sentences.key.searchsorted(mentions.key)],
        unit=units,
        group=groups,
        is_hidden=mentions.key.isin(hidden),
    )
    uncounted = sum(file.sentences for file in files) - len(sentences) + len(changed) - len(keys)
    sentences = sentences.assign(row=rows)
    return Selection(project, facts, columns, sentences, mentions, uncounted, Filters())


def _grouped(
    mentions: Any, project: Project, leaders: Mapping[str, str], chosen: Mapping[str, str]
) -> tuple[Any, Any]:
    """A mention's unit is its category, or else its term."""
    term_codes, terms = pd.factorize(mentions.term)
    category_codes, categories = pd.factorize(mentions.category)
    renamed = project.settings.renamed
    units = [*terms.tolist(), *(renamed.get(one, one) for one in categories.tolist())]
    names = [group_name(term, leaders, chosen) for term in units[: len(terms)]]
    names += (chosen.get(category, category) for category in units[len(terms) :])
    codes = np.where(mentions.category == "", term_codes, len(terms) + category_codes)
    return pd.Categorical(units).take(codes), pd.Categorical(names).take(codes)
