"""How good a project's dataset would be if its model filled in the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from annotation.current_labels import resolve
from annotation.project_state import fits_trees
from db.engine.database import Connection
from db.labels import annotations, audits
from db.learning import forecasts, rankings
from db.records import Project, StoredSentence
from db.texts import sentences
from rncrf.active.filling import Scope, items, prediction
from rncrf.active.forecast import Forecast, Guess, Unchecked, headline, headline_name, next_forecast
from rncrf.active.ranking import Pick
from rncrf.metrics.scoring import Measure
from rncrf.text.labels import Label, Labels

if TYPE_CHECKING:
    from rncrf.model.tagger import Model


@dataclass(frozen=True, slots=True)
class Prospect:
    """The latest forecast, and how far people have gone since it was made."""

    forecast: Forecast
    checked_since: int

    @property
    def by_measure(self) -> Mapping[Measure, float]:
        return self.forecast.after(self.checked_since)

    @property
    def f1(self) -> float:
        return headline(self.by_measure)

    @property
    def name(self) -> str:
        return headline_name(list(self.by_measure))

    def sentences_for(self, wanted: float, measured: float | None = None) -> int:
        """Return how many more reach that F1, given what an audit has `measured`."""
        return max(self.forecast.sentences_for(wanted, self.checked_since, measured), 1)


def read_prospect(connection: Connection, project: Project) -> Prospect | None:
    """There is none until a model of the project's own has learnt from enough sentences."""
    ranking, forecast = rankings.active(connection, project), forecasts.active(connection, project)
    if not (ranking and ranking.model_id and fits_trees(project, ranking)):
        return None
    counts = sentences.counts(connection, project, "train")
    if not (forecast and forecast.is_trusted) or counts.complete == counts.sentences:
        return None
    return Prospect(forecast, max(counts.complete - forecast.labelled, 0))


def forecast_for(
    connection: Connection,
    project: Project,
    model: "Model",
    ready: frozenset[Label],
    queue: Sequence[tuple[StoredSentence, Pick]],
) -> Forecast:
    """Make a new ranking's forecast, in the light of what became of the active one's guesses."""
    scope = Scope(ready, project.settings.parts.intersection(model.heads))
    guesses = [
        Guess.of(said, stored.sentence.labels, scope)
        for stored, pick in queue
        if (said := pick.assessment)
    ]
    current = audits.training_labels(connection, project)
    unchecked = {}
    for measure in scope.measures:
        known = [labels for labels in current.values() if Scope.of(labels).settles(measure)]
        if len(known) < len(current):
            found = sum(len(items(labels, measure)) for labels in known)
            unchecked[measure] = Unchecked(len(current) - len(known), found)
    return next_forecast(
        forecasts.active(connection, project) or Forecast(),
        _outcomes(connection, project, scope, current),
        model.record,
        guesses,
        unchecked,
        labelled=sentences.counts(connection, project, "train").complete,
    )


def _outcomes(
    connection: Connection, project: Project, scope: Scope, current: Mapping[int, Labels]
) -> list[tuple[Guess, Labels]]:
    """Pair the active ranking's predictions with the labels that have been given since."""
    last, keys = forecasts.labelled_since(connection, project)
    keys = [key for key in keys if key in current and scope.is_met_by(current[key])]
    entries = rankings.entries(connection, project, keys)
    histories = annotations.histories(connection, project, entries)
    found = []
    for key, entry in entries.items():
        if entry.suggested.covers and not current[key].in_dispute:
            known = resolve(one for one in histories[key] if one.id <= last)
            stated = prediction(entry.suggested.spans, entry.suggested.quads, known, scope)
            found.append((Guess(stated, sum(entry.doubt)), current[key]))
    return found
