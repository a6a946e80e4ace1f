import re
from collections import Counter
from dataclasses import replace

import pytest
from safetensors.numpy import load_file

from rncrf.errors import RncrfError
from rncrf.model.quads.learning import quad_keys
from rncrf.model.tagger import Model
from rncrf.parsers.plain import PlainParser
from rncrf.starter.build import MODELS, corpus_and_copies
from rncrf.starter.copies import copies, run_ons
from rncrf.starter.models import PRESETS, starter_folder
from rncrf.starter.reading import read_corpus, read_line
from rncrf.text.labels import ASPECT, OPINION, Quad
from rncrf.text.sentences import text_identity
from tests.rncrf.starter.behaviour import said

LONG_RUN = 8


@pytest.fixture(scope="module")
def corpus():
    return list(read_corpus())


def test_the_markup_gives_spans_links_polarities_and_implicit_ends():
    text, labels = read_line("{Great|1,2+} [tea] and [jam], no [milk|-], so {dear|-}")
    assert text == "Great tea and jam, no milk, so dear"
    assert labels.quads == (
        Quad((6, 9), (0, 5), None, "positive"),
        Quad((14, 17), (0, 5), None, "positive"),
        Quad((22, 26), None, None, "negative"),
        Quad(None, (31, 35), None, "negative"),
    )
    text, labels = read_line("Back it went. {|-}")
    assert (text, labels.quads) == ("Back it went.", (Quad(None, None, None, "negative"),))


@pytest.mark.parametrize(
    ("line", "cause"), [("{Good|2+} [tea]", "aspect 2"), ("{Good} [tea]", "no part of")]
)
def test_a_slip_in_the_markup_is_named_with_its_place(tmp_path, line, cause):
    (tmp_path / "tea.txt").write_text(f"Nothing here.\n\n{line}\n")
    with pytest.raises(RncrfError, match=rf"tea\.txt, line 3: .*{cause}"):
        list(read_corpus(tmp_path))


def test_a_plain_claim_is_turned_and_one_that_is_already_negated_is_not(tmp_path):
    lines = ["The [tea] was {hot|1+}.", "I don't think the [tea] was {hot|1-}."]
    (tmp_path / "tea.txt").write_text("\n".join(lines))
    same = {text_identity(read_line(line)[0]).rstrip(".") for line in lines}
    turned = [one for one in copies(tmp_path) if text_identity(one.text).rstrip(".") not in same]
    assert {(one.id, one.labels.quads[0].polarity) for one in turned} == {("tea:1", "negative")}


def test_remarks_that_are_run_together_keep_their_own_aspects(tmp_path):
    (tmp_path / "tea.txt").write_text("{Weak|1,2-} [tea] and [coffee]!\nThe [cup] was {hot|1+}.")
    (one,) = run_ons(tmp_path)
    assert one.text == "weak tea and coffee cup was hot"
    assert said(one) == {("tea", "weak", None), ("coffee", "weak", None), ("cup", "hot", None)}


def test_the_corpus_is_large_varied_and_often_lacks_a_label(corpus):
    assert len({text_identity(one.text) for one in corpus}) >= 8000
    assert len(Counter(one.columns["domain"] for one in corpus)) >= 20
    lacking = [not (one.labels.of(ASPECT) and one.labels.of(OPINION)) for one in corpus]
    assert 1 / 3 <= sum(lacking) / len(corpus) <= 1 / 2


def test_no_long_run_of_words_is_in_the_reference_data(corpus, shared_data):
    def runs(text):
        # Letters alone, so that tokenised and plain text agree.
        words = re.findall(r"[a-z]+", re.sub(r" ?n't| ?'", "", text.lower()))
        return zip(*(words[start:] for start in range(LONG_RUN)), strict=False)

    ours = {run: one.id for one in corpus for run in runs(one.text)}
    texts = [
        path
        for path in shared_data.rglob("*")
        if path.suffix in (".xml", ".txt", ".tsv", ".json", ".jsonl", ".conllu")
        and path.parent.name != "vectors"
    ]
    assert len(texts) > 30
    shared = {
        (ours[run], " ".join(run))
        for path in texts
        for run in ours.keys() & runs(path.read_text(encoding="utf-8", errors="replace"))
    }
    assert not shared


@pytest.mark.parametrize("settings", MODELS.values(), ids=MODELS)
def test_the_shipped_weights_are_of_the_corpus_as_it_is_now(settings):
    weights = load_file(starter_folder(settings.preset, settings.encoder) / "weights.safetensors")
    assert set(quad_keys(corpus_and_copies())) == set(weights["keys.quads"]), (
        "python -m rncrf.starter.build"
    )


@pytest.mark.parametrize("preset", PRESETS)
def test_it_finds_whole_opinions_with_no_parser(preset):
    (found,) = Model.load(starter_folder(preset)).tag(
        "The pool was great but the staff were not helpful."
    )
    said = [
        (found.text[slice(*quad.aspect)], found.text[slice(*quad.opinion)], quad.polarity)
        for quad in found.labels.quads
    ]
    assert said == [("pool", "great", "positive"), ("staff", "helpful", "negative")]


def test_no_parsers_trees_change_what_it_finds(corpus):
    starter = Model.load(starter_folder("offline"))
    plain = PlainParser().parse(corpus[:50])
    chained = [
        replace(
            one,
            tokens=tuple(t._replace(head=n - 1, relation="dep") for n, t in enumerate(one.tokens)),
        )
        for one in plain
    ]
    assert starter.predict(chained) == starter.predict(plain)
