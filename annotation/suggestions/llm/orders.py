"""What a researcher asks of the language model. The web process imports nothing beyond this."""

from dataclasses import dataclass
from typing import Final

from annotation import jobs
from annotation.accounts.roles import require_researcher
from annotation.suggestions.llm.endpoint import MAX_REQUESTS, Endpoint, required_endpoint
from annotation.workspace import Workspace
from db.records import Job, Person
from rncrf.errors import RncrfError

DEFAULT_REQUESTS: Final = 100


@dataclass(frozen=True, slots=True)
class Order:
    """`origin` and `model` are what the researcher was told that the text goes to."""

    origin: str
    model: str
    requests: int
    labelled: bool = False
    """Whether to ask about labelled training sentences, to score it, and not about the queue."""

    def check(self, endpoint: Endpoint) -> None:
        # A job can outlive the server that queued it.
        if (self.origin, self.model) != (endpoint.origin, endpoint.model):
            raise RncrfError(
                f"It was meant for {self.model} at {self.origin}, and rncrf has since been started "
                "with another language model. Nothing more was sent."
            )
        if not 1 <= self.requests <= endpoint.max_requests:
            raise RncrfError(
                f"One run may send from 1 to {endpoint.max_requests:,} requests. "
                f"{MAX_REQUESTS} sets that limit."
            )


def order_for(endpoint: Endpoint, requests: int | None = None, labelled: bool = False) -> Order:
    usual = min(DEFAULT_REQUESTS, endpoint.max_requests)
    order = Order(
        endpoint.origin, endpoint.model, usual if requests is None else requests, labelled
    )
    order.check(endpoint)
    return order


def request_asking(
    workspace: Workspace, project_id: int, actor: Person | None, order: Order
) -> Job:
    """Queue a run, unless one is under way: a second click must not double the cap."""
    require_researcher(workspace, actor)
    order.check(required_endpoint())
    if (job := jobs.latest(workspace, project_id, "llm")) and job.pending:
        return job
    return jobs.request(workspace, project_id, actor, "llm", order)
