"""A run of requests to the language model. Each answer is stored as it comes."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, dataclass
from typing import Any, Final

from filelock import FileLock, Timeout

from annotation.accounts.roles import OPERATOR, require_researcher
from annotation.current_labels import refresh_stale
from annotation.job_arguments import arguments_of
from annotation.suggestions.llm.client import (
    CapReachedError,
    Client,
    NoAnswerError,
    OutOfTokensError,
    TimedOutError,
)
from annotation.suggestions.llm.endpoint import required_endpoint
from annotation.suggestions.llm.orders import Order
from annotation.suggestions.llm.prompt import Prompter
from annotation.suggestions.sources import choose
from annotation.wording import counted
from annotation.workspace import Workspace
from db import jobs, projects
from db.engine.database import Connection
from db.predictions import suggestions
from db.predictions.suggestions import Prediction
from db.records import Job, Person, Project
from db.texts import sentences
from rncrf.errors import RncrfError
from rncrf.system.progress import Progress, silent
from rncrf.text.labels import Labels

EXAMPLES_SEARCHED: Final = 10_000
FAILURES_IN_A_ROW: Final = 5
TIMEOUTS_IN_A_ROW: Final = 2


@dataclass(slots=True)
class Tally:
    model: str
    requests: int = 0
    answered: int = 0
    unusable: int = 0
    dropped: int = 0
    last_failure: str = ""
    refused: str = ""
    """The options that the server would not take."""
    chosen: int | None = None
    """Its source, if the run made that the one that annotators see."""
    finished: bool = False
    """Whether no sentence is left to ask about."""

    def summary(self) -> str:
        said = [
            f"{self.model} answered for {counted(self.answered, 'sentence')} "
            f"in {counted(self.requests, 'request')}."
        ]
        if self.chosen:
            said.append("Annotators now see its suggestions.")
        said.append("No sentence is left to ask about." if self.finished else "Ask again for more.")
        return " ".join(said)

    def warnings(self) -> list[str]:
        possible = {
            f"Terms that are not in their sentence were dropped: {self.dropped:,}.": self.dropped,
            f"Sentences with no usable answer: {self.unusable:,}. "
            f"For the last, {self.last_failure}.": self.unusable,
            f"The server would not take {self.refused}, so it was asked without.": self.refused,
        }
        return [warning for warning, holds in possible.items() if holds]


def ask(
    workspace: Workspace,
    project_id: int,
    actor: Person | None,
    order: Order,
    progress: Progress = silent,
    earlier: Tally | None = None,
    checkpoint: Callable[[Tally], None] = lambda _tally: None,
) -> Tally:
    """Ask about sentences that it has not answered, until the cap is reached or none is left.

    `checkpoint` gets the tally before each request, and `earlier` carries on from one.
    """
    require_researcher(workspace, actor)
    endpoint = required_endpoint()
    order.check(endpoint)
    tally = earlier or Tally(endpoint.model)

    def count(sent: int) -> None:
        tally.requests = sent
        checkpoint(tally)

    progress("Finding examples", None)
    with (
        _only_run(workspace, project_id),
        closing(Client(endpoint, order.requests, tally.requests, count, progress)) as client,
    ):
        try:
            _Run(workspace, project_id, order, client, tally).go()
        except RncrfError as error:
            if not tally.answered:
                raise
            kept = counted(tally.answered, "sentence")
            raise RncrfError(f"{error} Its answers for {kept} are kept.") from None
    tally.refused = " or ".join(client.options.dropped())
    return tally


def run_asking(workspace: Workspace, job: Job, progress: Progress) -> dict[str, Any]:
    def remember(tally: Tally) -> None:
        """A job that is begun again after a crash keeps to the same cap."""
        with workspace.database.write() as connection:
            jobs.change(connection, job.id, result=asdict(tally))

    earlier = Tally(**job.result) if job.result else None
    order = arguments_of(job, Order)
    tally = ask(workspace, job.project_id, OPERATOR, order, progress, earlier, remember)
    return {"summary": tally.summary(), "warnings": tally.warnings(), "chosen": tally.chosen}


class _Run:
    def __init__(
        self, workspace: Workspace, project_id: int, order: Order, client: Client, tally: Tally
    ) -> None:
        self._tally = tally
        self._workspace, self._project_id = workspace, project_id
        self._order, self._client = order, client
        # Stored only beside an answer: before that, the fault may well be in the set-up.
        self._failed: dict[int, NoAnswerError] = {}
        # Never stored, so that a run with a higher limit asks about them again.
        self._cut_short: set[int] = set()
        refresh_stale(workspace, project_id)
        with workspace.database.read() as connection:
            project = projects.get(connection, project_id)
            known = suggestions.listed(connection, project)
            self._prepare(connection, project)
        own = (one.id for one in known if (one.kind, one.name) == ("llm", order.model))
        self._source_id = next(own, None)

    def go(self) -> None:
        with suppress(CapReachedError):
            while sentence := self._next():
                self._ask_about(*sentence)
            self._tally.finished = not self._cut_short
        if self._failed and not self._tally.answered:
            raise self._giving_up()
        if self._failed:
            self._store([])

    def _prepare(self, connection: Connection, project: Project) -> None:
        taught = (one.sentence for one in sentences.trainable(connection, project))
        agreed = deque((one for one in taught if not one.labels.in_dispute), EXAMPLES_SEARCHED)
        self._prompter = Prompter(project.settings, list(agreed))
        self._last_import = project.last_import

    def _next(self) -> tuple[int, str] | None:
        """Look again each time, as a retrain reorders the queue."""
        with self._workspace.database.read() as connection:
            project = projects.get(connection, self._project_id)
            # A new test file may hold the text of an example.
            if project.last_import != self._last_import:
                self._prepare(connection, project)
            passed = self._cut_short.union(self._failed)
            key = suggestions.next_unasked(
                connection, project, self._source_id, passed, labelled=self._order.labelled
            )
            if key is None:
                return None
            return key, sentences.by_keys(connection, project, [key])[key].sentence.text

    def _ask_about(self, key: int, text: str) -> None:
        prompter = self._prompter
        try:
            answer = self._client.complete(prompter.messages(text), prompter.schema)
            reading = prompter.read(text, answer)
        except NoAnswerError as error:
            self._failed[key] = error
            if isinstance(error, OutOfTokensError):
                self._cut_short.add(key)
            self._tally.last_failure = str(error)
            timeouts = sum(isinstance(one, TimedOutError) for one in self._failed.values())
            if len(self._failed) >= FAILURES_IN_A_ROW or timeouts >= TIMEOUTS_IN_A_ROW:
                raise self._giving_up() from None
        else:
            self._store([Prediction(key, reading.labels, reading.dropped)])
            self._tally.answered += 1
            self._tally.dropped += reading.dropped

    def _store(self, answers: list[Prediction]) -> None:
        unusable = [Prediction(key, Labels()) for key in self._failed.keys() - self._cut_short]
        with self._workspace.database.write() as connection:
            project = projects.get(connection, self._project_id)
            self._source_id = suggestions.source_named(
                connection, project, "llm", self._tally.model
            )
            suggestions.store(connection, self._source_id, answers + unusable)
            if not (self._tally.answered or self._order.labelled):
                self._tally.chosen = self._source_id
                choose(connection, project.id, self._source_id)
        self._tally.unusable += len(self._failed)
        self._failed.clear()

    def _giving_up(self) -> RncrfError:
        return RncrfError(
            f"{self._tally.model} gave no usable answer for "
            f"{counted(len(self._failed), 'sentence')} in a row. "
            f"For the last, {self._tally.last_failure}."
        )


@contextmanager
def _only_run(workspace: Workspace, project_id: int) -> Iterator[None]:
    """Two runs at once would pay for each sentence twice."""
    lock = FileLock(workspace.subfolder("locks") / f"llm-{project_id}.lock")
    try:
        held = lock.acquire(timeout=0)
    except Timeout:
        raise RncrfError("A language model is already being asked about this project.") from None
    with held:
        yield
