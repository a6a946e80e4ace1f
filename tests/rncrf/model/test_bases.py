from dataclasses import replace

import pytest

from rncrf.model.bases import UnfitBaseError, settings_on
from rncrf.model.record import read_manifest
from rncrf.model.settings import MINILM, PRESETS, preset_settings
from rncrf.model.tagger import Model
from rncrf.model.training.training import train
from rncrf.parsers.plain import PlainParser
from rncrf.starter.models import starter_folder
from rncrf.text.labels import ASPECT, BOTH
from rncrf.text.languages import MULTILINGUAL_MINILM
from tests.making import marked

OFFLINE = PRESETS["offline"]
THINGS = ["soup", "bread", "room", "screen", "staff", "wine", "pool", "keyboard", "menu", "bed"]


@pytest.fixture(scope="module")
def starter():
    return Model.load(starter_folder("offline"))


def parsed(pattern, words, things=THINGS, covers=BOTH):
    return PlainParser().parse(
        [marked(pattern.replace("A", a).replace("O", o), covers) for a in things for o in words]
    )


def terms(model, text):
    (found,) = model.tag(text, parser="none")
    return [text[span.start : span.end] for span in found.labels.spans]


def test_five_labels_keep_what_the_base_knows(starter):
    few = parsed("The [A] was {O}.", ["good"], THINGS[:5])
    text = "I love the battery life, though the speakers are terrible."
    expected = ["love", "battery life", "speakers", "terrible"]
    assert terms(train(few, OFFLINE, parser="none", base=starter), text) == expected
    assert terms(train(few, OFFLINE, parser="none"), text) != expected


def test_the_projects_convention_wins_over_the_bases(starter):
    own = parsed("The [A] was {very O}.", ["good", "bad", "nice", "poor", "dirty", "cheap"])
    text = "The coffee was very tasty."
    assert terms(starter, text) == ["coffee", "tasty"]
    assert terms(train(own, OFFLINE, parser="none", base=starter), text) == ["coffee", "very tasty"]


def test_given_aspects_alone_leave_the_bases_opinions_in_place(starter):
    given = parsed("The [A] was O.", ["good", "bad", "slow"], covers={ASPECT})
    model = train(given, OFFLINE, parser="none", base=starter)
    assert terms(model, "The coffee was tasty.") == ["coffee", "tasty"]
    assert model.record.sentences == len(given)


def test_training_leaves_the_base_as_it_was(starter):
    sentences = parsed("{O} [A]", ["Odd"])
    before = starter.label(sentences)
    train(sentences, OFFLINE, parser="none", base=starter)
    assert starter.label(sentences) == before


def test_a_lexicon_can_be_added_and_a_later_model_needs_no_file(starter, tmp_path):
    (tmp_path / "words.txt").write_text("good\nbad\n")
    sentences = parsed("The [A] was {O}.", ["good", "bad"])
    listed = replace(OFFLINE, lexicon=str(tmp_path / "words.txt"))
    first = train(sentences, listed, parser="none", base=starter)
    (tmp_path / "words.txt").unlink()
    second = train(sentences, OFFLINE, parser="none", base=first)
    assert len(second.vocabularies.lexicon) == 2
    assert terms(second, "The tea was bad.") == ["tea", "bad"]


@pytest.mark.parametrize(
    ("settings", "its_parser", "cause"),
    [
        (PRESETS["default"], "none", 'the "offline" preset, not "default"'),
        (replace(OFFLINE, dimension=8), "none", '"dimension" set to 48, not 8'),
        (OFFLINE, "stanza", "trees of stanza, not of conllu"),
    ],
)
def test_a_base_that_cannot_serve_is_an_error_with_its_reason(starter, settings, its_parser, cause):
    base = replace(starter, record=replace(starter.record, parser=its_parser))
    with pytest.raises(UnfitBaseError, match=cause):
        train(parsed("{O} [A]", ["Good"]), settings, parser="conllu", base=base)


@pytest.mark.parametrize("preset", ["default", "fast"])
def test_a_default_base_on_minilm_keeps_its_project_on_minilm(preset):
    record = read_manifest(starter_folder("fast"))[0]
    earlier = replace(record, settings=replace(record.settings, preset="default"))
    settings = settings_on(earlier, PRESETS[preset], "none")
    assert (settings.encoder, settings.encoder_layers) == (MINILM, (3, 6))


def test_a_base_on_the_multilingual_minilm_keeps_its_spanish_project_there():
    earlier = read_manifest(starter_folder("default", MULTILINGUAL_MINILM))[0]
    spanish = preset_settings("default", language="es")
    assert settings_on(earlier, spanish, "none").encoder == MULTILINGUAL_MINILM
    with pytest.raises(UnfitBaseError, match="encoder"):
        settings_on(read_manifest(starter_folder("default"))[0], spanish, "none")


def test_a_model_remembers_the_texts_of_its_base_whatever_their_labels(starter):
    long = "{O} [A] today, as it was last week"
    first, second, unseen = (parsed(long, [word]) for word in ("Fine", "Poor", "Odd"))
    stock = parsed("{O} [A]", ["Fine"])
    base = train(first + stock, OFFLINE, parser="none", base=starter)
    model = train(second, OFFLINE, parser="none", base=base)
    relabelled = PlainParser().parse([marked("FINE  soup today, as it was last week")])
    found = model.has_learnt([*relabelled, second[0], unseen[0], stock[0]])
    assert found == [True, True, False, False]
