import random

from annotation.accounts.roles import OPERATOR, person_named
from annotation.learning import mistakes
from annotation.learning.mistakes import Differences, differences
from annotation.learning.training import train_project
from annotation.learning.training_options import TrainOptions
from annotation.projects.catalogue import status
from annotation.quality import terms
from annotation.worker import running
from rncrf.metrics.scoring import score_sentence
from rncrf.text.labels import ASPECT, BOTH, LABELS, OPINION, Labels, Quad, Span
from tests.annotation.made_up_project import GOLD, fill, without_first_span
from tests.making import marked


def test_a_mistake_is_a_missed_an_added_or_a_moved_span():
    gold = marked("{Very hot} [soup] and [tea]").labels
    said = marked("Very {hot} [soup] {and} tea").labels
    assert differences(gold, said) == Differences(
        missed=(Span(18, 21, ASPECT),),
        added=(Span(14, 17, OPINION),),
        moved=((Span(0, 8, OPINION), Span(5, 8, OPINION)),),
    )
    assert differences(gold.only([ASPECT]), said) == Differences(missed=(Span(18, 21, ASPECT),))


def test_with_the_right_spans_a_wrong_polarity_is_a_mistake():
    right, wrong = (Quad((4, 8), (0, 3), polarity=one) for one in ("positive", "negative"))
    found = differences(Labels.from_quads([right]), Labels.from_quads([wrong]))
    assert found == Differences(missed_quads=(right,), added_quads=(wrong,))


def test_a_sentence_is_wrong_exactly_where_it_costs_f1():
    generator = random.Random(0)

    def labels(covers):
        starts = generator.sample(range(0, 8, 2), generator.randrange(3))
        spans = [Span(at, at + generator.randint(1, 2), generator.choice(covers)) for at in starts]
        return Labels(tuple(spans), frozenset(covers))

    for _ in range(300):
        gold, said = labels(generator.choice([LABELS, [ASPECT]])), labels(LABELS)
        scores = [score_sentence(gold, said.spans, label) for label in BOTH]
        costs = any(not one.hits == one.predicted == one.gold for one in scores)
        assert bool(differences(gold, said)) == costs


def test_the_search_runs_once_for_a_model_and_follows_corrections(workspace, project):
    def search():
        return mistakes.search_for(workspace, OPERATOR, status(workspace, project.id))

    fill(workspace, project, GOLD[:100])
    fill(workspace, project, [without_first_span(GOLD[200]), *GOLD[201:]], "test")
    assert search() is None
    train_project(workspace, project.id, TrainOptions())
    asked = search()
    running.run(workspace, running.claim(workspace, [mistakes.JOB_KIND]))
    assert (search().id, search().result["tested"]) == (asked.id, 20)
    (found,) = mistakes.found_by(workspace, OPERATOR, search())
    (span,) = found.differences.added
    assert (found.sentence.text, span.identity) == (
        GOLD[200].text,
        GOLD[200].labels.spans[0].identity,
    )
    terms.set_labelled(workspace, project.id, person_named(workspace, "a"), found.key, span, True)
    assert mistakes.found_by(workspace, OPERATOR, search()) == []
