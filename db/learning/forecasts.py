"""What each ranking's model expects of the filled dataset."""

from dataclasses import asdict

from sqlalchemy import bindparam, insert, select

from db.engine.database import Connection
from db.records import Project
from db.schema.audits import forecasts
from db.schema.labels import annotations
from rncrf.active.forecast import Forecast

_OF_RANKING = select(forecasts.c.forecast).where(forecasts.c.ranking_id == bindparam("ranking"))


def active(connection: Connection, project: Project) -> Forecast | None:
    values = connection.scalar(_OF_RANKING, {"ranking": project.ranking_id})
    return None if values is None else Forecast.from_json(values)


def store(
    connection: Connection, ranking_id: int, forecast: Forecast, last_annotation: int
) -> None:
    new = {"forecast": asdict(forecast), "last_annotation": last_annotation}
    connection.execute(insert(forecasts).values(ranking_id=ranking_id, **new))


def labelled_since(connection: Connection, project: Project) -> tuple[int, list[int]]:
    """Return the active forecast's last annotation, and the keys of sentences with later ones."""
    own = select(forecasts.c.last_annotation).where(forecasts.c.ranking_id == project.ranking_id)
    last = connection.scalar(own)
    if last is None:
        return 0, []
    later = select(annotations.c.sentence_id).where(
        annotations.c.id > last, annotations.c.project_id + 0 == project.id
    )
    return last, list(connection.scalars(later.distinct()))
