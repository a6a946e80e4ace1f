import pytest

from annotation.accounts.roles import OPERATOR
from annotation.labelling import flags
from annotation.quality import adjudication, terms
from annotation.quality.agreement import agreement_report
from rncrf.errors import RncrfError
from rncrf.text.labels import ASPECT, OPINION, Link, Span
from tests.annotation.crew import from_markup, to_markup


def unsettled(crew):
    return adjudication.unsettled(*crew.place, OPERATOR)


def settle(crew, markup):
    adjudication.settle(*crew.place, crew.person("judge"), crew.submission(markup))


def test_only_disagreements_await_review_and_settling_leaves_the_figures(crew):
    crew.bring("{Hot} [soup].", "{Cold} [tea].", covers=[ASPECT, OPINION], annotator="a")
    crew.bring("{Hot} [soup].", "[Cold tea].", covers=[ASPECT, OPINION], annotator="b")
    assert unsettled(crew) == [crew.key("Cold tea.")]
    before = agreement_report(*crew.place, OPERATOR).labels

    settle(crew, "Cold [tea].")
    assert (unsettled(crew), crew.current("Cold tea.")) == ([], "Cold [tea].")
    assert agreement_report(*crew.place, OPERATOR).labels == before
    assert before[ASPECT].span_f1 == 50


def test_a_persons_correction_replaces_their_earlier_labels_in_the_figures(crew):
    crew.bring("Hot soup.")
    for name, markup in [("a", "{Hot} soup."), ("b", "Hot {soup}."), ("b", "{Hot} soup.")]:
        crew.label(name, markup)
    assert agreement_report(*crew.place, OPERATOR).labels[OPINION].span_f1 == 100


def test_each_version_includes_the_given_aspects_and_its_links_to_them(crew):
    crew.bring("Very hot [soup].", covers=[ASPECT])
    given, link = from_markup("Very hot [soup].", [ASPECT]).labels, Link((9, 13), (5, 8))
    crew.label("a", "Very {hot} [soup].", given=given, links=(link,))
    crew.label("b", "{Very hot} [soup].", given=given)
    [case] = adjudication.cases(*crew.place, OPERATOR, unsettled(crew))
    shown = {name: to_markup(case.sentence.text, one.spans) for name, one in case.versions.items()}
    assert shown == {"a": "Very {hot} [soup].", "b": "{Very hot} [soup]."}
    assert case.versions["a"].links == (link,)
    assert agreement_report(*crew.place, OPERATOR).labels[ASPECT].span_f1 is None


def test_a_decided_side_names_who_decided_the_words_in_dispute(crew):
    crew.bring("Hot soup, cold tea.")
    crew.label("a", "{Hot} soup, cold tea.")
    key = crew.key("Hot soup, cold tea.")
    terms.set_labelled(*crew.place, crew.person("judge"), key, Span(4, 8, ASPECT), True)
    terms.set_labelled(*crew.place, crew.person("other"), key, Span(15, 18, ASPECT), True)
    crew.label("a", "{Hot} [soup], cold [tea].")
    crew.label("a", "{Hot} soup, cold [tea].")
    [case] = adjudication.cases(*crew.place, OPERATOR, unsettled(crew))
    assert list(case.versions) == ["a", "Decided by judge"]


def test_settling_a_dispute_over_aspects_does_not_declare_that_there_are_no_opinions(crew):
    crew.bring("Hot [soup].", covers=[ASPECT], annotator="a")
    crew.bring("[Hot soup].", covers=[ASPECT], annotator="b")
    settle(crew, "Hot [soup].")
    assert (unsettled(crew), crew.labels("Hot soup.").covers) == ([], {ASPECT})


def test_a_flag_sent_twice_is_one_and_settling_its_sentence_closes_it(crew):
    crew.bring("Hot soup.")
    for _ in range(2):
        flags.flag(*crew.place, crew.person("a"), crew.key("Hot soup."), "Praise?", "uid")
    [flag] = flags.open_flags(*crew.place, OPERATOR)
    assert (flag.author, flag.comment, flag.text) == ("a", "Praise?", "Hot soup.")
    settle(crew, "{Hot} [soup].")
    assert flags.open_flags(*crew.place, OPERATOR) == []


def test_only_a_sentence_of_the_project_can_be_flagged(crew):
    with pytest.raises(RncrfError, match="not in the project"):
        flags.flag(*crew.place, crew.person("a"), 99, "", "uid")
