import random
from dataclasses import replace

from annotation.current_labels import own_labels, resolve
from db.records import Annotation
from rncrf.text.labels import (
    ASPECT,
    BOTH,
    LABELS,
    OPINION,
    PARTS,
    Labels,
    Link,
    Quad,
    Span,
    check_labels,
)
from tests.making import marked


def by(person, markup, covers=BOTH, kind="person", **fields):
    kind = kind if person else "import"
    return Annotation(1, kind, marked(markup, covers).labels, 0.0, person_id=person, **fields)


def test_each_label_comes_from_its_own_best_source():
    history = [by(None, "Very good [soup]", [ASPECT]), by(1, "Very {good} soup", [OPINION])]
    assert resolve(history) == marked("Very {good} [soup]").labels
    assert resolve(history[:1]).covers == {ASPECT}


def test_a_person_outranks_a_later_file_and_an_adjudication_an_earlier_person():
    person, file = by(1, "{Very good} soup"), by(None, "Very {good} [soup]")
    ruling = by(2, "Very good [soup]", kind="adjudication")
    assert resolve([person, file]) == person.labels
    assert resolve([person, ruling, file]) == ruling.labels
    assert resolve([ruling, person, file]).in_dispute


def test_only_a_persons_latest_counts():
    history = [by(1, "{Very good} soup"), by(1, "Very {good} soup"), by(2, "Very {good} soup")]
    assert resolve(history) == marked("Very {good} soup").labels


def test_spans_that_not_everyone_marked_are_disputed():
    history = [by(1, "{Very good} [soup]"), by(2, "Very {good} [soup]")]
    labels = resolve(history)
    assert labels.spans == (Span(10, 14, ASPECT),)
    assert labels.disputed == (Span(0, 9, OPINION), Span(5, 9, OPINION))
    assert own_labels(history, 2) == history[1].labels
    assert resolve([replace(history[0], excluded=True), history[1]]) == history[1].labels


def test_a_files_aspect_never_silently_erases_a_persons_opinion():
    aspect = by(None, "[hot dog]", [ASPECT])
    assert resolve([aspect, by(None, "{hot} dog", [OPINION])]) == marked("[hot dog]").labels
    labels = resolve([aspect, by(1, "{hot} dog", [OPINION])])
    assert (labels.spans, len(labels.disputed)) == ((), 2)


def test_a_link_follows_a_span_that_is_redrawn_and_goes_with_one_that_is_removed():
    labels = marked("{Good} [fish] soup").labels.with_links([Link((5, 9), (0, 4))])
    linked = Annotation(1, "import", labels, 0.0)
    assert resolve([linked]).links == labels.links
    assert resolve([linked, by(1, "Good [fish soup]", [ASPECT])]).links == (Link((5, 14), (0, 4)),)
    assert resolve([linked, by(1, "Good fish [soup]", [ASPECT])]).links == ()


def random_labels(generator):
    cuts = sorted(generator.sample(range(9), 6))
    spans = [Span(*cuts[i : i + 2], generator.choice(sorted(BOTH))) for i in (0, 2, 4)]
    ends = [[None, *(span.extent for span in spans if span.label == one)] for one in LABELS]
    choices = *ends, ["A", "B"], ["positive", "negative"]
    quads = [Quad(*map(generator.choice, choices)) for _ in range(generator.randint(0, 3))]
    parts = generator.choice([(), ["polarities"], PARTS[:2], PARTS[1:], PARTS])
    labels = Labels.from_quads(quads, spans, parts=PARTS).only_parts(parts)
    return labels.only(generator.choice([BOTH, BOTH, {ASPECT}, {OPINION}]))


def test_any_history_resolves_to_valid_labels_that_an_adjudication_settles():
    generator = random.Random(1)
    for _ in range(300):
        history = []
        for _ in range(generator.randint(1, 5)):
            kind = generator.choice(["import", "person", "person", "adjudication"])
            person = None if kind == "import" else generator.randint(1, 3)
            history.append(Annotation(1, kind, random_labels(generator), 0.0, person))
        labels = resolve(history)
        check_labels("abcdefghi", labels)
        assert labels.covers == frozenset().union(*(one.labels.covers for one in history))
        assert not any(span.overlaps(other) for span in labels.spans for other in labels.disputed)

        drawn = random_labels(generator)
        decided = Labels.from_quads(drawn.quads, drawn.spans, parts=PARTS)
        settled = resolve([*history, Annotation(1, "adjudication", decided, 0.0, 4)])
        assert (settled.quads, settled.in_dispute) == (decided.quads, False)


def test_marking_the_same_spans_again_keeps_whatever_else_a_file_said():
    generator = random.Random(2)
    for _ in range(300):
        file = random_labels(generator)
        spans_alone = Annotation(1, "person", file.only_parts([]), 0.0, 1)
        assert resolve([Annotation(1, "import", file, 0.0), spans_alone]) == file
