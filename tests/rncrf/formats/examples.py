"""Sentences for the tests: marked up by brackets, or drawn at random."""

import io
import json
import random
from dataclasses import replace

from rncrf.formats.target import WriteOptions
from rncrf.formats.writing import write_sentences
from rncrf.text.labels import (
    ASPECT,
    BOTH,
    OPINION,
    PARTS,
    POLARITIES,
    Labels,
    Link,
    Quad,
    Span,
    lone_end,
)
from rncrf.text.sentences import NO_HEAD, Sentence, Token

WORDS = [
    *["soup", "Great", "n't", "cafe\u0301", "😀", "👨‍👩‍👧", "寿司", "NA", "007", "#", "_", "O"],
    *[
        "<script>",
        "&amp;",
        "]]>",
        "**bold**",
        "$5",
        "=SUM(A1)",
        "'=",
        "-",
        '"',
        "a,b;c",
        "\\n",
        "|",
        ".",
    ],
]
SPACES = [" "] * 6 + ["", "  ", "\u00a0", "\t", "\r\n", "\n", "\r", "\u2028", "\x85"]


def terms(sentence):
    return [(sentence.text[span.start : span.end], span.label) for span in sentence.labels.spans]


def quads(sentence):
    """Each quad with its ends as words."""

    def words(end):
        return end and sentence.text[end[0] : end[1]]

    return [
        (words(q.aspect), words(q.opinion), q.category, q.polarity) for q in sentence.labels.quads
    ]


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def written(sentences, format, report=None, **options):
    out = io.BytesIO()
    write_sentences(sentences, out, format, WriteOptions(**options), report)
    return out.getvalue()


def labelled(text, *spans, links=(), **details):
    """Take spans as (term, label) or (term, label, polarity), and links as pairs of terms."""
    made = {
        term: Span(text.index(term), text.index(term) + len(term), *rest) for term, *rest in spans
    }
    joined = tuple(
        Link(made[aspect].extent, made[opinion].extent, *rest) for aspect, opinion, *rest in links
    )
    return Sentence(text, labels=Labels(tuple(made.values()), BOTH).with_links(joined), **details)


def random_sentences(seed, count, *, fully_labelled=False):
    generator = random.Random(seed)
    return [_random_sentence(generator, number, fully_labelled) for number in range(count)]


def with_quads(sentences):
    """Put every span in a quad with a category, and add some quads with no words."""
    generator = random.Random(0)

    def labels(old):
        ends = [(link.aspect, link.opinion) for link in old.links]
        ends += [lone_end(span.identity) for span in old.spans if generator.random() < 0.3]
        used = {end for pair in ends for end in pair}
        ends += [lone_end(span.identity) for span in old.spans if span.extent not in used]
        ends += [(None, None)] * generator.randint(0, 1) + ends[:1]
        quads = [
            Quad(
                *pair,
                generator.choice(["FOOD#QUALITY", "寿司", "a'b"]),
                generator.choice(POLARITIES[:3]),
            )
            for pair in ends
        ]
        return Labels.from_quads(quads, parts=PARTS)

    return [replace(sentence, labels=labels(sentence.labels)) for sentence in sentences]


def _random_sentence(generator, number, fully_labelled):
    text = generator.choice(["", "", *SPACES])
    tokens = []
    for index in range(generator.randint(1, 12)):
        word = generator.choice(WORDS)
        head = generator.randrange(index) if index else NO_HEAD
        tokens.append(
            Token(len(text), len(text) + len(word), "NOUN", head, "dep" if index else "root")
        )
        text += word + generator.choice(SPACES)
    partial = [frozenset({ASPECT}), frozenset({OPINION}), frozenset()]
    covers = BOTH if fully_labelled else generator.choice([BOTH, BOTH, *partial])
    in_review = generator.random() < 0.5
    return Sentence(
        text,
        generator.choice([None, f"{generator.choice(WORDS)}{number}"]),
        tuple(tokens),
        _random_labels(generator, tokens, covers),
        generator.choice(WORDS) if in_review else None,
        number if in_review else None,
        {generator.choice(WORDS): generator.choice(WORDS + SPACES) for _ in range(number % 3)},
    )


def _random_labels(generator, tokens, covers):
    spans, first = [], 0
    while covers and (first := first + generator.randint(0, 2)) < len(tokens):
        last = min(first + generator.randint(0, 2), len(tokens) - 1)
        label, polarity = generator.choice(sorted(covers)), generator.choice([None, *POLARITIES])
        spans.append(Span(tokens[first].start, tokens[last].end, label, polarity))
        first = last + 1
    links = [
        Link(aspect.extent, opinion.extent, generator.choice([None, *POLARITIES]))
        for aspect in spans
        for opinion in spans
        if (aspect.label, opinion.label) == (ASPECT, OPINION) and generator.random() < 0.5
    ]
    return Labels(tuple(spans), covers).with_links(links)
