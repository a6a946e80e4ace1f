"""A visitor with no browser: it speaks Streamlit's websocket protocol to a `Server`."""

import json
import uuid
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

from tests.browser.server import Server

ANSWER_SECONDS = 120
WELL_STOCKED = 20  # As in desk.js.
Json = dict[str, Any]


@contextmanager
def visit(server: Server, name: str) -> Iterator["Visitor"]:
    with connect(
        f"ws://127.0.0.1:{server.port}/_stcore/stream",
        additional_headers={"Cookie": f"rncrf-name-{server.uid}={quote(name)}"},
        max_size=None,
        proxy=None,
    ) as socket:
        yield Visitor(socket)


class Visitor:
    """Opens screens, and saves labels with the messages that the labeller's outbox sends."""

    def __init__(self, socket: ClientConnection) -> None:
        self._socket = socket
        self.errors: list[str] = []
        self._page = self._component = self._fragment = ""
        self._data: Json = {}
        self._deck: deque[Json] = deque()

    def open(self, screen: str) -> None:
        """Return once the whole screen has arrived."""
        request = BackMsg()
        request.rerun_script.page_name = screen
        self._run(request)

    def next_label(self) -> Json:
        """Return the outbox item for the next sentence, with its last word marked if it is free."""
        card = self._deck.popleft()
        spans, word = list(card["spans"]), card["words"][-1]
        if all(span["end"] <= word["start"] for span in spans):
            extent = {"start": word["start"], "end": word["end"]}
            spans.append({**extent, "label": "OPINION", "polarity": None})
        return {
            "kind": "save",
            "uid": uuid.uuid4().hex,
            "project": self._data["project"],
            "key": card["key"],
            "text": card["text"],
            "spans": spans,
            "quads": card["quads"],
            "asks": card["asks"],
            "shown": card["shown"],
            "seconds": 1.0,
        }

    def send(self, item: Json) -> None:
        """Return once the server has acknowledged the item."""
        self._deck = deque(card for card in self._deck if card["key"] != item["key"])
        held = [card["key"] for card in list(self._deck)[:1]]
        nonce, owner = uuid.uuid4().hex, self._data["owner"]
        stocked = len(self._deck) - len(held) >= WELL_STOCKED
        message = {
            "nonce": nonce,
            "owner": owner,
            "held": held,
            "stocked": stocked,
            "deal": self._data["deal"],
            "items": [item],
        }
        request = BackMsg()
        state = request.rerun_script
        state.page_script_hash, state.fragment_id = self._page, self._fragment
        state.widget_states.widgets.add(
            id=self._component, json_value=json.dumps({"message": message})
        )
        self._run(request)
        receipt = self._data["receipt"]
        if not receipt or receipt["saved"] != [item["uid"]]:
            raise RuntimeError(f"The label was not saved: {receipt}, {self.errors}")

    def _run(self, request: BackMsg) -> None:
        self._socket.send(request.SerializeToString())
        while True:
            answer = ForwardMsg.FromString(self._socket.recv(ANSWER_SECONDS, decode=False))
            kind = answer.WhichOneof("type")
            if kind == "navigation":
                self._page = answer.navigation.page_script_hash
            elif kind == "delta":
                self._draw(answer.delta)
            elif (
                kind == "script_finished"
                and answer.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
            ):
                return

    def _draw(self, delta: Any) -> None:
        element = delta.new_element
        if element.HasField("exception"):
            self.errors.append(element.exception.message)
        elif element.HasField("alert") and element.alert.format == element.alert.ERROR:
            self.errors.append(element.alert.body)
        elif element.HasField("bidi_component"):
            data = json.loads(element.bidi_component.json or "{}")
            if data.get("mode") == "label":
                self._component, self._fragment = element.bidi_component.id, delta.fragment_id
                self._data = data
                if data["cards"] is not None:
                    self._deck = deque(data["cards"])
