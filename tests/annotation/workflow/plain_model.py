"""The rules of docs/workspace.md over a sentence of a few independent facts.

Every text is "soup good tea hot thin N". The soup is good and linked in every version. The facts
are whether each of the next three words is marked, the link's polarity and category, and whether
there is also a quad with no words.
"""

from dataclasses import dataclass, field

from rncrf.text.labels import ASPECT, BOTH, OPINION, PARTS, Labels, Quad, Span

SOUP, GOOD = Span(0, 4, ASPECT), Span(5, 9, OPINION)
WORDS = {"tea": Span(10, 13, ASPECT), "hot": Span(14, 17, OPINION), "thin": Span(18, 22, OPINION)}
WORDLESS = Quad(None, None, "Place", "neutral")
CHOICES = {
    **dict.fromkeys((*WORDS, "wordless"), (False, True)),
    "polarity": ("positive", "negative"),
    "category": ("Food", "Taste"),
}


def to_labels(facts):
    """Facts about the tea alone are those of a file that has only aspects."""
    spans = [span for word, span in WORDS.items() if facts.get(word)]
    if set(facts) == {"tea"}:
        return Labels((SOUP, *spans), frozenset({ASPECT}))
    quads = [Quad(SOUP.extent, GOOD.extent, facts["category"], facts["polarity"])]
    return Labels.from_quads(quads + [WORDLESS] * facts["wordless"], spans, parts=PARTS)


def to_facts(labels):
    marked = {span.identity for span in labels.spans}
    facts = {word: s.identity in marked for word, s in WORDS.items() if s.label in labels.covers}
    if labels.covers != BOTH:
        return facts
    link, *rest = labels.quads
    assert (link.ends, rest) in [((SOUP.extent, GOOD.extent), some) for some in ([], [WORDLESS])]
    wordless = bool(rest)
    return facts | {"wordless": wordless, "polarity": link.polarity, "category": link.category}


@dataclass
class Event:
    kind: str
    """file, own, fix or ruling."""
    author: str | int
    facts: dict
    kept: dict = field(default_factory=dict)


@dataclass
class PlainSentence:
    text: str
    file: int
    events: list = field(default_factory=list)
    flagged: bool = False
    flags: int = 0
    """How many it has ever had."""


@dataclass
class PlainProject:
    sentences: list = field(default_factory=list)
    silenced: set = field(default_factory=set)
    """Excluded people, and the numbers of removed files."""

    def present(self):
        return [one for one in self.sentences if one.file not in self.silenced]

    def counted(self, sentence):
        return [event for event in sentence.events if event.author not in self.silenced]

    def values(self, sentence):
        """Return, for each fact that was looked for, the values that count."""
        events = self.counted(sentence)
        looked_for = {fact for event in events if event.kind != "fix" for fact in event.facts}
        return {fact: _values(events, fact) for fact in looked_for}

    def disputed(self, sentence):
        return {fact for fact, values in self.values(sentence).items() if len(values) > 1}

    def agreed(self, sentence):
        """A disputed word is not marked, and a disputed polarity or category is left open."""
        nothing = {fact: None if fact in ("polarity", "category") else False for fact in CHOICES}
        values = self.values(sentence).items()
        return {fact: min(some) if len(some) == 1 else nothing[fact] for fact, some in values}

    def own_view(self, sentence, name):
        files = [event for event in self.counted(sentence) if event.kind == "file"]
        own = [event for event in sentence.events if (event.kind, event.author) == ("own", name)]
        return {fact: value for event in files + own for fact, value in event.facts.items()}


def _values(events, fact):
    def latest(some, kind, author=None):
        said = (e for e in reversed(some) if e.kind == kind and author in (None, e.author))
        return next((event.facts[fact] for event in said if fact in event.facts), None)

    rulings = [i for i, e in enumerate(events) if e.kind in ("fix", "ruling") and fact in e.facts]
    people = {event.author for event in events if event.kind == "own"}
    if rulings:
        values = {events[rulings[-1]].facts[fact]}
        for place, event in list(enumerate(events))[rulings[-1] :]:
            had = latest(events[:place], "own", event.author)
            had = latest(events[:place], "file") if had is None else had
            if event.kind == "own" and event.facts.get(fact, had) != had:
                values.add(latest(events, "own", event.author))
        return values
    answers = {name: latest(events, "own", name) for name in people}
    if all(answer is None for answer in answers.values()):
        return {latest(events, "file")}
    kept = {event.author: event.kept[fact] for event in events if fact in event.kept}
    return {kept.get(name) if answer is None else answer for name, answer in answers.items()} - {
        None
    }
