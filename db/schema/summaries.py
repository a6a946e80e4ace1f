"""The tables behind the Summary screen. Nothing in them is a label."""

from sqlalchemy import JSON, Column, Integer, LargeBinary, Table, Text

from db.schema.columns import metadata, owner, required, switch

# Every mention in a project, in columns, so that a screen need not read each sentence.
snapshots = Table(
    "snapshots",
    metadata,
    owner("project_id", "projects", primary_key=True),
    required("facts", JSON),
    required("sentences", LargeBinary),
    required("mentions", LargeBinary),
    required("leaders", LargeBinary),
    # Empty in a snapshot of format 2, which is made again.
    Column("clauses", LargeBinary),
    Column("checks", LargeBinary),
)

# Common complaints and praise. See `db.predictions.themes.Theme`.
themes = Table(
    "themes",
    metadata,
    owner("project_id", "projects", primary_key=True),
    required("number", Integer, primary_key=True),
    required("sign", Integer),
    required("encoder", Text),
    required("centre", LargeBinary),
    required("found_among", Integer),
    Column("name", Text),
    switch("hidden"),
    Column("merged_into", Integer),
)

# The terms that a researcher has put in a group.
grouped_terms = Table(
    "grouped_terms",
    metadata,
    owner("project_id", "projects", primary_key=True),
    required("term", Text, primary_key=True),
    required("name", Text),
)

# The sentences that a researcher has put at the head of the queue.
wanted = Table(
    "wanted",
    metadata,
    owner("sentence_id", "sentences", primary_key=True),
    required("project_id", Integer, index=True),
    required("position", Integer),
)
