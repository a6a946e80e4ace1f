"""What every shipped starter must get right. The weaker ones may miss more."""

import pytest

from rncrf.model.tagger import Model
from rncrf.model.training.training import train
from rncrf.parsers.plain import PlainParser
from rncrf.starter.build import MODELS, corpus_and_copies
from rncrf.starter.models import starter_folder
from rncrf.starter.reading import read_line
from rncrf.text.labels import PARTS
from rncrf.text.sentences import Sentence, text_identity
from tests.rncrf.starter import behaviour

LEAST_SHARE = {"default": 0.85, "fast": 0.55, "offline": 0.65}
LEAST_SHARE |= {"multilingual": 0.55, "multilingual-fast": 0.65}


@pytest.fixture(scope="module", params=MODELS)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def starter(name):
    return Model.load(starter_folder(MODELS[name].preset, MODELS[name].encoder))


def test_no_sentence_of_the_suite_is_in_the_corpus():
    slots = [(t, w) for t in behaviour.THINGS for w in behaviour.GOOD + behaviour.BAD]
    frames = [frame for pair in behaviour.MINIMAL_PAIRS.values() for frame in pair]
    texts = [frame.format(thing=t, word=w) for frame in frames for t, w in slots]
    texts += behaviour.COMPLAINTS + behaviour.PRAISE + behaviour.MIXED
    assert not set(map(text_identity, texts)) & {text_identity(s.text) for s in corpus_and_copies()}


def test_minimal_pairs_flip(starter, name):
    flipped = {k: behaviour.pairs_that_flip(starter, v) for k, v in behaviour.MINIMAL_PAIRS.items()}
    assert sum(flipped.values()) >= LEAST_SHARE[name] * 16 * len(flipped), flipped
    assert min(flipped["not"], flipped["n't"]) >= LEAST_SHARE[name] * 16, flipped


def test_spelling_case_and_emoji_change_nothing(starter, name):
    kept = {k: behaviour.unchanged(starter, v) for k, v in behaviour.RESPELLINGS.items()}
    assert sum(kept.values()) >= LEAST_SHARE[name] * 8 * len(kept), kept
    assert kept["curly apostrophes"] >= 7


def test_events_requests_comparisons_and_headings_have_their_polarity(starter, name):
    right = behaviour.signs(starter, behaviour.COMPLAINTS).count({"negative"})
    right += behaviour.signs(starter, behaviour.PRAISE).count({"positive"})
    assert right >= LEAST_SHARE[name] * 24


def test_with_no_stops_each_opinion_keeps_to_its_own_aspect(starter, name):
    assert behaviour.run_together(starter) >= LEAST_SHARE[name] * 24


def test_no_emoji_is_part_of_a_term(starter):
    (found,) = starter.tag("Love the saddle❤️❤️ Shipping was slow🙄")
    terms = [found.text[span.start : span.end] for span in found.labels.spans]
    assert terms == ["Love", "saddle", "Shipping", "slow"]


@pytest.mark.parametrize(
    ("sign", "words", "others", "wanted"),
    [
        ("-", behaviour.BAD, behaviour.PRAISE, "positive"),
        ("+", behaviour.GOOD, behaviour.COMPLAINTS, "negative"),
    ],
)
def test_sixty_labels_of_one_polarity_do_not_undo_the_other(sign, words, others, wanted):
    base = Model.load(starter_folder("fast"))
    lines = [f"I found the [{t}] {{{w}|1{sign}}}." for t in behaviour.THINGS for w in words]
    own = [Sentence(text, labels=labels) for text, labels in map(read_line, lines)]
    model = train(PlainParser().parse(own), MODELS["fast"], parser="none", base=base, parts=PARTS)
    before, after = (behaviour.signs(one, others) for one in (base, model))
    assert after.count({wanted}) >= before.count({wanted}) - 2
