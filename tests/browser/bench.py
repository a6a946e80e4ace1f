"""The labelling component in an empty page, which loads far faster than the app."""

import json
from dataclasses import replace
from urllib.parse import urlsplit

from annotation.labelling.tasks import Task
from db.records import Project, ProjectSettings
from pages import labeller
from pages.labeller.scripts import modules, style_sheet
from pages.labeller.submissions import read_submission
from rncrf.text.labels import ASPECT, OPINION, Labels, Span
from rncrf.text.sentences import Sentence, Token
from tests.browser.labeller import Labeller

# Playwright answers for this address itself, so nothing is ever sent to it.
ADDRESS = "http://127.0.0.1/bench"
MOUNT = """async (css) => {
  const module = await import("/main.js");
  let parentElement;
  window.remount = () => {
    document.querySelector("main").replaceWith(document.createElement("main"));
    parentElement = document.querySelector("main").attachShadow({mode: "open"});
    parentElement.append(Object.assign(document.createElement("style"), {textContent: css}));
  };
  remount();
  window.sent = [];
  const setStateValue = (_, message) => sent.push(message);
  window.render = (data) => {
    window.cleanUp = module.default({parentElement, data, setStateValue});
  };
}"""


def parsed(text, tree):
    """`tree` has a "word/POS/head/relation" for each token, with heads counted from 0."""
    tokens, end = [], 0
    for entry in tree.split():
        word, pos, head, relation = entry.split("/")
        start = text.index(word, end)
        end = start + len(word)
        tokens.append(Token(start, end, pos, int(head), relation))
    return Sentence(text, tokens=tuple(tokens))


def span_of(sentence, term, label, **more):
    start = sentence.text.index(term)
    return Span(start, start + len(term), label, **more)


def project_with(**settings):
    unread = dict.fromkeys(Project.__slots__)
    return Project(**unread | {"id": 1, "settings": ProjectSettings().changed(**settings)})


SOUP = parsed(
    "The onion soup was not warm but staff smiled kindly.",
    "The/DET/2/det onion/NOUN/2/compound soup/NOUN/5/nsubj was/AUX/5/cop not/PART/5/advmod "
    "warm/ADJ/-1/root but/CCONJ/8/cc staff/NOUN/8/nsubj smiled/VERB/5/conj kindly/ADV/8/advmod "
    "./PUNCT/5/punct",
)
ONION_SOUP, STAFF = (span_of(SOUP, term, ASPECT) for term in ("onion soup", "staff"))
WARM, NOT_WARM, KINDLY = (span_of(SOUP, term, OPINION) for term in ("warm", "not warm", "kindly"))


def task(sentence=SOUP, given=(), key=1, **more):
    labels = Labels(tuple(given), frozenset(span.label for span in given))
    return Task(key, replace(sentence, labels=labels), labels, "random", **more)


def queue(*tasks, status="", waiting=False, **settings):
    labeller.label_queue(
        project_with(**settings),
        [(one, ("Random order", "Until later.")) for one in tasks],
        progress="0 of 2",
        share=0,
        when_empty=("All done", ""),
        status=status,
        waiting=waiting,
    )


def _answer(route):
    if source := modules().get(urlsplit(route.request.url).path[1:]):
        route.fulfill(content_type="text/javascript", body=source)
    else:
        route.fulfill(content_type="text/html", body="<main>")


class Bench(Labeller):
    def __init__(self, page):
        super().__init__(page)
        page.route("**/*", _answer)
        self.load()

    def load(self):
        self.page.goto(ADDRESS)
        self.page.evaluate(MOUNT, style_sheet())

    def render(self, data):
        self.data = {"owner": "workspace:1", "receipt": None} | data
        self.page.evaluate("json => render(JSON.parse(json))", json.dumps(self.data))

    def answer(self, saved=(), refused=None, delay=None, remarks=None):
        """Be the server, and answer the next message."""
        message = self.page.wait_for_function("sent.at(-1)").json_value()
        self.page.evaluate("sent.length = 0")
        receipt = message | {"saved": saved, "refused": refused or {}, "delay": delay}
        self.render(self.data | {"receipt": receipt | {"remarks": remarks or {}}})

    @property
    def outbox(self):
        stored = self.page.evaluate("({...localStorage})")
        items = [json.loads(item) for key, item in stored.items() if ":outbox:" in key]
        return sorted(items, key=lambda item: item["time"])

    def submit(self, key="Enter"):
        self.press(key)
        return read_submission(self.outbox[-1])
