"""Where a project's audit stands, and what it found."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Final, Literal

from annotation.accounts.roles import require_researcher
from annotation.current_labels import resolve
from annotation.wording import counted
from annotation.workspace import Workspace
from db import projects
from db.engine.database import Connection
from db.labels import annotations, audits
from db.labels.audits import Audit, Frozen
from db.records import Annotation, Person, Project
from db.texts import sentences
from rncrf.active.filling import Scope, completed, items
from rncrf.metrics.audit import Errors, Estimate, Evidence, estimate
from rncrf.metrics.scoring import Measure
from rncrf.text.labels import Labels

MOST_LABELLED_SINCE: Final = 0.05
"""Beyond this share, more of the shuffled order would hold too many labels that were not blind."""


@dataclass(frozen=True, slots=True)
class Checked:
    """A sentence of the sample: how the model filled it in, and how people labelled it."""

    key: int
    text: str
    predicted: Labels
    labels: Labels
    is_mistake: bool


@dataclass(frozen=True, slots=True)
class Report:
    """There is no figure until the whole sample is answered: what people skip is the hard part."""

    audit: Audit
    population: int
    """How many sentences the model filled in at the draw, the sample included."""
    size: int
    answered: int = 0
    skipped: int = 0
    disputed: int = 0
    labelled_since: int = 0
    """How many of the undrawn sentences people have labelled since."""
    ended_because: str | None = None
    estimates: Mapping[Measure, Estimate] = field(default_factory=dict)
    """Of the whole filled dataset as it is now, for each measure that the model had a hand in."""
    checked: Sequence[Checked] = ()

    @property
    def state(self) -> Literal["open", "finished", "ended"]:
        if self.ended_because:
            return "ended"
        return "finished" if self.answered == self.size else "open"

    @property
    def can_grow(self) -> bool:
        few_since = self.labelled_since <= MOST_LABELLED_SINCE * self.population
        return self.state != "ended" and self.size < self.population and few_since

    @property
    def standing(self) -> str:
        """The state, in a sentence."""
        if self.ended_because:
            return f"The audit of {self.audit.model} has ended: {self.ended_because}."
        if self.state == "finished":
            mistakes = sum(one.is_mistake for one in self.checked)
            return (
                f"People labelled {self.size:,} of the {counted(self.population, 'sentence')} that "
                f"{self.audit.model} filled in, blind, and differed from it on {mistakes:,}."
            )
        holding_up = {"skipped": self.skipped, "in dispute": self.disputed}
        held = " and ".join(f"{count:,} {why}" for why, count in holding_up.items() if count)
        return (
            f"{self.answered:,} of the audit's {counted(self.size, 'sentence')} labelled"
            f"{f', with {held}' if held else ''}. The result needs them all."
        )


def report(workspace: Workspace, project_id: int, actor: Person | None) -> Report | None:
    require_researcher(workspace, actor)
    with workspace.database.read() as connection:
        return read_report(connection, projects.get(connection, project_id))


def read_report(connection: Connection, project: Project) -> Report | None:
    audit = audits.present(connection, project)
    if audit is None:
        return None
    current = audits.training_labels(connection, project)
    population = frozen_among(connection, project, audit, current)
    sample = [one for one in population.values() if one.last_annotation is not None]
    found = Report(audit, len(population), len(sample))
    if reason := _why_ended(project, found, population, current):
        return replace(found, ended_because=reason)

    histories = annotations.histories(connection, project, [one.key for one in sample])
    answers = _blind_answers(sample, histories, audit.scope)
    waiting = [one.key for one in sample if one.key not in answers]
    undrawn = [one for one in population.values() if one.last_annotation is None]
    found = replace(
        found,
        answered=len(answers),
        skipped=len(audits.skipped(connection, waiting)),
        disputed=sum(current[key].in_dispute for key in waiting),
        labelled_since=sum(audit.scope.is_met_by(current[one.key]) for one in undrawn),
    )
    if waiting:
        return found

    measures = [
        measure
        for measure in audit.scope.measures
        if any(_was_predicted(one, measure) for one in population.values())
    ]
    stored = sentences.by_keys(connection, project, answers)
    checked = [
        Checked(
            one.key,
            stored[one.key].sentence.text,
            one.labels,
            answers[one.key],
            is_mistake=any(any(_errors(one, answers[one.key], each)) for each in measures),
        )
        for one in sample
    ]
    estimates = {}
    for measure in measures:
        errors = [_errors(one, answers[one.key], measure) for one in sample]
        estimates[measure] = estimate(_evidence(measure, errors, undrawn, current))
    return replace(found, estimates=estimates, checked=checked)


def frozen_among(
    connection: Connection, project: Project, audit: Audit, current: Mapping[int, Labels]
) -> dict[int, Frozen]:
    """Return the audit's predictions for the sentences that the dataset still has, by key."""
    renamed = project.settings.renamed
    return {
        one.key: one._replace(labels=one.labels.with_categories(lambda old: renamed.get(old, old)))
        for one in audits.frozen(connection, audit.id)
        if one.key in current
    }


def _why_ended(
    project: Project, found: Report, population: Mapping[int, Frozen], current: Mapping[int, Labels]
) -> str | None:
    """The sample speaks only for the sentences that it was drawn from, as they were filled in."""
    audit = found.audit
    if audit.asked_parts != project.settings.parts:
        return "the project's task has changed"
    if not found.size:
        return "none of its sentences is left among the training sentences"
    strangers = [
        key
        for key, labels in current.items()
        if key not in population and not audit.scope.is_met_by(labels)
    ]
    if new := sum(key > audit.last_sentence for key in strangers):
        return f"it does not speak for the {counted(new, 'sentence')} imported since the draw"
    bereft = [key for key, one in population.items() if not one.known.is_met_by(current[key])]
    if lost := len(strangers) + len(bereft):
        return f"labels that counted at the draw no longer do, in {counted(lost, 'sentence')}"
    return None


def _blind_answers(
    sample: Sequence[Frozen], histories: Mapping[int, Sequence[Annotation]], scope: Scope
) -> dict[int, Labels]:
    """Return the labels of each answered sentence, as they were when its draw was first complete.

    From then on people can see the model's mistakes. To reconsider only where the model differs
    would flatter it, so later corrections reach the dataset but not the estimate.
    """
    draws = defaultdict(list)
    for one in sample:
        draws[one.last_annotation or 0].append(one.key)
    answers: dict[int, Labels] = {}
    for drawn_at, keys in draws.items():
        so_far: dict[int, list[Annotation]] = {key: [] for key in keys}
        waiting = set(keys)
        for new in sorted((one for key in keys for one in histories[key]), key=attrgetter("id")):
            key = new.sentence_key
            if new.id > drawn_at and not waiting:
                break
            if new.reason == "review" and key not in waiting:
                continue  # That screen shows a model's labels too.
            so_far[key].append(new)
            labels = resolve(so_far[key])
            if scope.is_met_by(labels) and not labels.in_dispute:
                answers[key] = labels
                waiting.discard(key)
            else:
                answers.pop(key, None)
                waiting.add(key)
    return answers


def _was_predicted(one: Frozen, measure: Measure) -> bool:
    return not one.known.settles(measure)


def _errors(one: Frozen, right: Labels, measure: Measure) -> Errors:
    if not _was_predicted(one, measure):
        return Errors()
    return Errors.between(items(one.labels, measure), items(right, measure))


def _evidence(
    measure: Measure,
    sample: Sequence[Errors],
    undrawn: Sequence[Frozen],
    current: Mapping[int, Labels],
) -> Evidence:
    labelled = {key for key, labels in current.items() if Scope.of(labels).settles(measure)}
    by_people = sum(len(items(current[key], measure)) for key in labelled)
    unchecked = [one for one in undrawn if one.key not in labelled]
    if not unchecked:
        return Evidence([Errors()], undrawn=0, items=by_people, predicted=0)
    predicted = changed = 0
    for one in unchecked:
        now = items(completed(current[one.key], one.labels), measure)
        predicted += len(now)
        changed += len(now ^ items(one.labels, measure))
    mended = [
        _errors(one, current[one.key], measure)
        for one in undrawn
        if one.key in labelled and not current[one.key].in_dispute
    ]
    return Evidence(
        sample,
        undrawn=len(undrawn),
        items=by_people + predicted,
        predicted=predicted,
        mended=Errors(sum(one.wrong for one in mended), sum(one.missed for one in mended)),
        changed=changed,
    )
