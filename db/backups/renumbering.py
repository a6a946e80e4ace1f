"""New ids for the rows of a backup, so that they can stand beside a workspace's own."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Final

from sqlalchemy import Column, Integer, Table

from db.backups.backup import last_ids, never_reuse
from db.engine.database import Connection

REFERS_TO: Final = {
    "project_id": "projects",
    "import_id": "imports",
    "last_import": "imports",
    "sentence_id": "sentences",
    "last_sentence": "sentences",
    "last_parsed": "sentences",
    "last_reparsed": "sentences",
    "annotation_id": "annotations",
    "last_annotation": "annotations",
    "precedes_id": "annotations",
    "model_id": "models",
    "ranking_id": "rankings",
    "source_id": "sources",
    "job_id": "jobs",
}
"""The table whose ids a column holds, by the column's name, where no foreign key says so."""


@dataclass(frozen=True, slots=True)
class Renumbering:
    """Each table's ids move by one offset, which keeps their order, and so the watermarks."""

    offsets: Mapping[str, int]
    person_ids: Mapping[int, int]

    @property
    def keeps_ids(self) -> bool:
        return not self.offsets

    def id_in(self, table: str, old: int) -> int:
        return self.person_ids[old] if table == "people" else old + self.offsets.get(table, 0)

    def rows(self, table: Table, rows: Sequence[dict[str, Any]]) -> Sequence[dict[str, Any]]:
        """Change the rows in place, and return them."""
        referred = {column.name: name for column in table.c if (name := referred_table(column))}
        for row in rows:
            for column, name in referred.items():
                if row[column]:  # A watermark of 0 means none.
                    row[column] = self.id_in(name, row[column])
            if row.get("uid") and not self.keeps_ids:
                row["uid"] = uuid.uuid4().hex  # The original may be in this workspace.
        return rows


def referred_table(column: Column[Any]) -> str | None:
    if not isinstance(column.type, Integer):
        return None
    for key in column.foreign_keys:
        return str(key.column.table.name)
    return column.table.name if column.name == "id" else REFERS_TO.get(column.name)


def reserve_ids(backup: Connection, live: Connection, *, keep_ids: bool) -> dict[str, int]:
    """Keep the workspace from giving out the ids that the copy will take; return the offsets."""
    offsets = {} if keep_ids else dict(last_ids(live))
    wanted = [(name, last + offsets.get(name, 0)) for name, last in last_ids(backup)]
    never_reuse(live, [(name, last) for name, last in wanted if name != "people"])
    return offsets
