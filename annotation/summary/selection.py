"""A project's mentions as they stand now, and the part of them that a figure counts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Final

import numpy as np
import pandas as pd

from annotation.accounts.roles import require_researcher
from annotation.summary import checking, snapshot
from annotation.summary.columns import Bins, Columns, Filters, columns_in
from annotation.summary.grouping import group_name
from annotation.summary.mentions import PEOPLE, SIGNS, tables_of
from annotation.summary.shares import Bias, bias_of
from annotation.summary.snapshot import Facts, Tables
from annotation.summary.stars import Stars, stars_in
from annotation.workspace import Workspace
from db import projects
from db.engine.database import Connection
from db.predictions import summaries, themes
from db.predictions.themes import Theme
from db.records import Person, Project
from db.texts import imports

RELABELLED_AT_ONCE: Final = 500
"""Labels that are newer than the snapshot are read on every visit, up to so many sentences'."""
_SPOKEN_FOR: Final = 0.9
"""A sample checks a summary if this share of what is predicted is in the sample's files."""


@dataclass(frozen=True, slots=True)
class Check:
    """What corrects the shares. The frames are those that `shares.corrected_shares` takes."""

    name: str
    reading: Any
    errors: Any
    bias: Mapping[int, Bias]
    """By sign, and always for the whole project."""

    def changed(self, change: Callable[[Any], Any]) -> "Check":
        return replace(self, reading=change(self.reading), errors=change(self.errors))


@dataclass(frozen=True, slots=True)
class Selection:
    """The frames are a snapshot's, with more columns.

    All have their `review`, and a `row` that indexes `columns`. Mentions have their `group` and the
    `unit` by which they are grouped. Clauses have their review's `stars`.
    """

    project: Project
    facts: Facts
    columns: Columns
    stars: Stars | None
    sentences: Any
    mentions: Any
    clauses: Any
    themes: Mapping[int, Theme]
    """By number, without those that are merged into another."""
    withheld: Any
    """The sentences that await unaided labels. Counting them could give an answer away."""
    check: Check | None
    sample: str | None
    """The identity of the sample that would check the summary now."""
    is_audited: bool
    """Whether that sample is an audit's."""
    uncounted: int
    """How many of the project's sentences, or of the changes to their labels, it lacks."""
    filters: Filters

    def where(self, filters: Filters) -> "Selection":
        return replace(self._in_rows(self.columns.matching(filters)), filters=filters)

    def in_bin(self, bins: Bins, name: str) -> "Selection":
        return self._in_rows((np.array(bins.names, object) == name)[bins.of_row])

    def about(self, group: str | None, sign: str | None = None) -> "Selection":
        """Narrow the mentions, and not the sentences."""
        found = self
        if group is not None:
            found = found.with_mentions(lambda frame: frame[frame.group == group])
        if sign is not None:
            mentions = found.mentions[found.mentions.sign == SIGNS.index(sign)]
            found = replace(found, mentions=mentions, check=None)
        return found

    def with_mentions(self, change: Callable[[Any], Any]) -> "Selection":
        """Change the mentions, and those that check them."""
        check = self.check.changed(change) if self.check else None
        return replace(self, mentions=change(self.mentions), check=check)

    def _in_rows(self, chosen: Any) -> "Selection":
        if chosen.all():
            return self

        def narrowed(frame: Any) -> Any:
            return frame[chosen[frame.row]]

        return replace(
            self.with_mentions(narrowed),
            sentences=narrowed(self.sentences),
            clauses=narrowed(self.clauses),
            withheld=narrowed(self.withheld),
        )


def read_summary(workspace: Workspace, project_id: int, actor: Person | None) -> Selection | None:
    """Return everything, or `None` if the project has never been summarised."""
    require_researcher(workspace, actor)
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        if (stored := snapshot.load(connection, project_id)) is None:
            return None
        facts, tables = stored
        tables, unread = _with_newer_labels(connection, project, facts, tables)
        files = tuple(imports.files(connection, project))
        blind = summaries.awaiting_unaided_labels(connection, project)
        chosen = summaries.chosen_groups(connection, project_id)
        all_themes = themes.listed(connection, project_id)
        sample = checking.sample_of(connection, project)
    columns = columns_in(workspace, files)
    stars = stars_in(columns)
    present = tables.sentences[tables.sentences.import_id.isin([file.id for file in files])]
    present = present.assign(row=columns.row_ids.searchsorted(present.row_id))
    is_withheld = present.key.isin(blind)
    sentences = present[~is_withheld]

    def placed(frame: Any) -> Any:
        """Keep what belongs to a sentence that counts, and add where that stands."""
        places = pd.Index(sentences.key).get_indexer(frame.key)
        of = sentences.iloc[places[places >= 0]]
        return frame[places >= 0].assign(row=of.row.to_numpy(), review=of.review.to_numpy())

    mentions = _grouped(placed(tables.mentions), project, tables, chosen)
    check = None
    if sample and sample.identity == facts.sample:
        checks = _grouped(placed(tables.checks), project, tables, chosen)
        check = _check(sample, sentences, mentions, checks)
    clauses = placed(tables.clauses)
    merged = {one.number: one.merged_into for one in all_themes if one.merged_into}
    clauses = clauses.assign(
        theme=clauses.theme.map(merged).fillna(clauses.theme).astype(int),
        stars=stars.of_row[clauses.row] if stars else np.nan,
    )
    return Selection(
        project,
        facts,
        columns,
        stars,
        sentences,
        mentions,
        clauses,
        themes={one.number: one for one in all_themes if not one.merged_into},
        withheld=present[is_withheld],
        check=check,
        sample=sample.identity if sample else None,
        is_audited=bool(sample and sample.audit_id),
        uncounted=sum(file.sentences for file in files) - len(present) + unread,
        filters=Filters(),
    )


def _with_newer_labels(
    connection: Connection, project: Project, facts: Facts, tables: Tables
) -> tuple[Tables, int]:
    """Also return how many changed sentences were too many to read."""
    changed = summaries.relabelled_since(connection, project, facts.label_revision)
    changed = [*map(int, np.array(changed)[np.isin(changed, tables.sentences.key)])]
    if not (keys := changed[:RELABELLED_AT_ONCE]):
        return tables, 0
    tagged = summaries.read_tagged(connection, project, keys)
    sentences, mentions = tables_of(tagged, project.settings.language)
    sentences = sentences.merge(tables.sentences[["key", "review", "is_frozen"]], on="key")
    # A clause no longer complains, or praises, once people have said otherwise of its sentence.
    labelled = mentions[~mentions.predicted]
    clauses = tables.clauses
    doubted = clauses[clauses.key.isin(labelled.key)]
    signs = set(zip(labelled.key, labelled.sign, strict=True))
    gone = [row.Index for row in doubted.itertuples() if (row.key, row.sign) not in signs]
    sentences, mentions = (
        pd.concat([old[~old.key.isin(keys)], new]).sort_values("key", kind="stable")
        for old, new in ((tables.sentences, sentences), (tables.mentions, mentions))
    )
    newer = tables._replace(
        sentences=sentences.reset_index(drop=True),
        mentions=mentions.reset_index(drop=True),
        clauses=clauses.drop(gone),
    )
    return newer, len(changed) - len(keys)


def _check(sample: checking.Sample, sentences: Any, mentions: Any, checks: Any) -> Check | None:
    """An audit speaks for the predictions that it froze, and for no later model's."""
    predicted = sentences[(sentences.source != PEOPLE) & ~sentences.key.isin(sample.keys)]
    sampled_files = sentences.import_id[sentences.key.isin(sample.keys) | sentences.is_frozen]
    errors = checks[checks.weight != checking.FROZEN]
    if (
        predicted.empty
        or predicted.import_id.isin(sampled_files).mean() < _SPOKEN_FOR
        or (errors.weight > 0).sum() < checking.FEWEST_CHECKED / 3
    ):
        return None
    own = mentions[~mentions.key.isin(sentences.key[sentences.is_frozen])]
    frozen = checks[checks.weight == checking.FROZEN]
    parts = [own.assign(unchecked=own.key.isin(predicted.key)), frozen.assign(unchecked=True)]
    reading = pd.concat(part[["row", "review", "group", "sign", "unchecked"]] for part in parts)
    bias = {sign: bias_of(reading, errors, sign) for sign in range(len(SIGNS))}
    return Check(sample.name, reading.reset_index(drop=True), errors, bias)


def _grouped(mentions: Any, project: Project, tables: Tables, chosen: Mapping[str, str]) -> Any:
    """A mention's unit is its category, or else its term."""
    term_codes, terms = pd.factorize(mentions.term)
    category_codes, categories = pd.factorize(mentions.category)
    renamed = project.settings.renamed
    units = [*terms.tolist(), *(renamed.get(one, one) for one in categories.tolist())]
    names = [
        group_name(term, tables.leaders, chosen, tables.titles) for term in units[: len(terms)]
    ]
    names += (chosen.get(category, category) for category in units[len(terms) :])
    codes = np.where(mentions.category == "", term_codes, len(terms) + category_codes)
    return mentions.assign(
        unit=pd.Categorical(units).take(codes), group=pd.Categorical(names).take(codes)
    )
