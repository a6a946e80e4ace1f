import pytest

from annotation.accounts.roles import NotAllowedError
from annotation.labelling import corrections, flags
from rncrf.errors import RncrfError
from rncrf.text.labels import ASPECT, Link

TEXT = "Very hot soup."


def history(crew, name):
    return corrections.history(*crew.place, crew.person(name), crew.key(TEXT))


def restore(crew, name, version):
    corrections.restore(*crew.place, crew.person(name), crew.key(TEXT), version.id)


def test_restoring_adds_a_version_with_the_old_polarities_and_links(crew):
    crew.bring(TEXT)
    crew.label("a", "Very {hot+} [soup].", links=(Link((9, 13), (5, 8), "positive"),))
    first = crew.labels(TEXT)
    crew.label("a", "{Very hot} soup.")
    oldest = history(crew, "a").versions[-1]
    for _ in range(2):
        restore(crew, "a", oldest)
    past = history(crew, "a")
    assert crew.labels(TEXT) == first
    newest, middle, _ = past.versions
    assert (past.current_id, past.restorable) == (newest.id, {middle.id})


def test_restoring_imported_aspects_keeps_the_opinions_that_fit(crew):
    crew.bring("Very [hot soup].", covers=[ASPECT])
    crew.label("a", "{Very} {hot} [soup].")
    restore(crew, "a", history(crew, "a").versions[-1])
    assert (crew.current(TEXT), crew.labels(TEXT).disputed) == ("{Very} [hot soup].", ())


def test_a_researchers_restore_overrules_and_an_annotators_does_not(crew, staff):
    crew.bring(TEXT)
    crew.label("one", "Very {hot} soup.")
    crew.label("one", "{Very hot} soup.")
    crew.label("boss", "{Very hot} soup.")
    oldest = history(crew, "one").versions[-1]
    restore(crew, "one", oldest)
    assert crew.labels(TEXT).disputed
    restore(crew, "boss", oldest)
    assert (crew.current(TEXT), crew.labels(TEXT).disputed) == ("Very {hot} soup.", ())


def test_an_annotator_neither_sees_nor_restores_anyone_elses_work(crew, staff):
    crew.bring("Very hot [soup].", covers=[ASPECT])
    crew.label("boss", "{Very hot} [soup].")
    flags.flag(*crew.place, staff[0], crew.key(TEXT), "It is the whole phrase.", "uid")
    with pytest.raises(NotAllowedError):
        history(crew, "one")

    crew.label("one", "Very {hot} [soup].")
    seen = history(crew, "one")
    assert [version.author for version in seen.versions] == ["one", "file.jsonl"]
    assert (seen.flags, seen.current_id, seen.outcome) == ((), None, "disputed")
    with pytest.raises(RncrfError, match="not in this sentence's history"):
        restore(crew, "one", history(crew, "boss").versions[1])
