"""The tables of predictions: a file's, a language model's, and the Summary's."""

from sqlalchemy import CheckConstraint, Column, Integer, LargeBinary, Table, Text, UniqueConstraint

from db.schema.columns import counter, metadata, numbered, owner, required

sources = numbered(
    "sources",
    owner("project_id", "projects"),
    required("kind", Text),
    required("name", Text),
    # Of a file's bytes, to tell the same file again from another of the same name.
    Column("digest", Text),
    CheckConstraint("kind IN ('base', 'file', 'llm', 'summary')"),
    UniqueConstraint("project_id", "kind", "name"),
)

predictions = Table(
    "predictions",
    metadata,
    owner("source_id", "sources", primary_key=True),
    owner("sentence_id", "sentences", primary_key=True, index=True),
    Column("labels", LargeBinary),
    # 0 where a language model was asked, and its answer was unusable.
    counter("covers"),
    # Terms that the source named, and that are not in the sentence.
    counter("dropped"),
    # The Summary's predictions complete the labels that the sentence had at this revision.
    Column("revision", Integer),
)
