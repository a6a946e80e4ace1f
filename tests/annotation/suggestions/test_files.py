import io
import json
from dataclasses import replace

import pytest

from annotation import jobs
from annotation.accounts.roles import OPERATOR
from annotation.importing.uploads import receive
from annotation.labelling import saving
from annotation.projects.backups import back_up
from annotation.projects.catalogue import change_settings, create_project, get_project
from annotation.projects.deletion import delete_project, purge
from annotation.projects.project_restoring import restore_project
from annotation.suggestions import files, sources
from annotation.worker import running
from db.predictions import suggestions
from db.records import Category, QueueEntry
from rncrf.errors import RncrfError
from rncrf.formats.files.source import ReadOptions
from rncrf.formats.target import WriteOptions
from rncrf.formats.writing import write_sentences
from rncrf.text.labels import ASPECT, BOTH, OPINION, Labels, Quad, Span
from rncrf.text.segmentation import split_review
from rncrf.text.sentences import Sentence
from tests.annotation.suggestions.conftest import rank, terms
from tests.making import add, marked, stored, submission

REVIEW = marked("The [soup] was {cold}. Our [waiter] was {kind}!  We left.", id="r1")
SOUP = marked("The [soup] was {cold}.")
TEA = marked("{Weak} [tea].")


def bare(*sentences):
    return [replace(sentence, labels=Labels()) for sentence in sentences]


@pytest.fixture
def tagged(tmp_path):
    """Writes sentences as `rncrf tag` does."""

    def write(*sentences, name="tagged.jsonl"):
        with (tmp_path / name).open("wb") as file:
            write_sentences(sentences, file, "jsonl", WriteOptions(predicted=True))
        return tmp_path / name

    return write


def test_predictions_are_suggestions_and_not_labels(workspace, project, suggest, tagged, dealt):
    add(workspace, project, bare(SOUP, TEA, marked("We left.")))
    unsure = replace(TEA, labels=replace(TEA.labels, spans=(Span(5, 8, ASPECT, None, 0.25),)))
    result = suggest(tagged(SOUP, unsure, marked("We left."), marked("Some other [text].")))
    assert "3 training sentences. Annotators now see them" in result.stdout
    assert 'not in the project were left out: 1 ("Some other text.")' in result.stderr
    tasks = dealt()
    assert terms(tasks[SOUP.text]) == ["soup", "cold"]
    assert tasks[TEA.text].suggested.spans == unsure.labels.spans
    assert tasks["We left."].source_id == tasks[TEA.text].source_id is not None
    assert not any(one.sentence.labels.covers for one in stored(workspace, project))


@pytest.mark.parametrize("project_is_split", [False, True])
@pytest.mark.parametrize("file_is_split", [False, True])
def test_reviews_match_however_either_side_was_split(
    workspace, project, suggest, tagged, dealt, project_is_split, file_is_split
):
    held = list(split_review(REVIEW)) if project_is_split else [REVIEW]
    add(workspace, project, bare(*held))
    assert not suggest(tagged(*split_review(REVIEW) if file_is_split else [REVIEW])).stderr
    found = {text: task.suggested.spans for text, task in dealt().items() if task.source_id}
    assert found == {one.text: one.labels.spans for one in held}


def test_a_span_across_two_sentences_is_left_out_and_counted(
    workspace, project, suggest, tagged, dealt
):
    add(workspace, project, [Sentence("Good soup."), Sentence("Tea too.")])
    assert "cross the end" in suggest(tagged(marked("{Good} [soup. Tea] too."))).stderr
    assert sorted(map(terms, dealt().values())) == [[], ["Good"]]


def test_case_spacing_and_the_form_of_accents_do_not_matter(
    workspace, project, suggest, tagged, dealt
):
    add(workspace, project, [Sentence(" 😀 Große  Cre\u0300me brûlée, wasn't BAD!")])
    suggest(tagged(marked("😀 {grosse} [crème brûlée] , was {n't bad} !")))
    assert list(map(terms, dealt().values())) == [["Große", "Cre\u0300me brûlée", "n't BAD"]]


def test_copies_of_a_text_are_told_apart_by_id(workspace, project, suggest, tagged, ann):
    rows = [marked("{Fine} tea.", id="a"), marked("Fine [tea].", id="b")]
    add(workspace, project, [*bare(*rows), Sentence("Fine tea.", "c")])
    suggest(tagged(*rows))
    with workspace.database.read() as connection:
        keys = [one.key for one in stored(workspace, project)]
        found = suggestions.to_show(connection, get_project(workspace, project.id), keys)
    assert [found[key] for key in keys] == [rows[0].labels, rows[1].labels, rows[0].labels]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.jsonl", '{"text": "The soup was cold.", "aspects": ["Soup"], "opinions": ["cold"]}'),
        ("p.csv", "text,aspect,opinion\nThe soup was cold.,soup,cold\n"),
        ("p.txt", "The soup was cold .####[([1], [3], 'NEG')]"),
        ("p.txt", "the soup was cold .####[['soup', 'food quality', 'negative', 'cold']]"),
        ("p.bio", "The O\nsoup B-ASPECT\nwas O\ncold B-OPINION\n. O\n"),
    ],
)
def test_any_format_serves(workspace, project, suggest, dealt, tmp_path, name, content):
    add(workspace, project, bare(SOUP))
    (tmp_path / name).write_text(content)
    suggest(tmp_path / name)
    (task,) = dealt().values()
    assert (task.suggested.spans, task.suggested.quads) == (SOUP.labels.spans, ())


def test_a_term_that_is_not_in_its_text_is_dropped_and_counted(
    workspace, project, suggest, dealt, tmp_path
):
    add(workspace, project, bare(SOUP, TEA))
    rows = [
        {"text": SOUP.text, "aspects": ["soup", "wine"], "opinions": ["cold"]},
        {"text": "Not ours, this tea.", "aspects": ["tea"], "opinions": []},
        {"text": TEA.text, "aspects": [], "opinions": []},
    ]
    (tmp_path / "terms.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert ': 1 ("wine"' in suggest(tmp_path / "terms.jsonl").stderr
    found = {text: terms(task) for text, task in dealt().items() if task.source_id}
    assert found == {SOUP.text: ["soup", "cold"], TEA.text: []}


def test_quads_are_kept_and_shown_as_far_as_the_task_asks(
    workspace, project, suggest, tagged, dealt
):
    add(workspace, project, [Sentence("the  soup was COLD.")])
    quads = [Quad((4, 8), (13, 17), "food", "negative"), Quad(None, None, "other", "neutral")]
    suggest(tagged(replace(SOUP, labels=Labels.from_quads(quads))))
    (task,) = dealt().values()
    assert task.suggested.quads == ()
    categories = (Category("Dishes", former_names=("FOOD",)),)
    change_settings(workspace, project.id, OPERATOR, task="quads", categories=categories)
    (task,) = dealt().values()
    assert task.suggested.quads == (
        Quad((5, 9), (14, 18), "Dishes", "negative"),
        Quad(None, None, None, "neutral"),
    )


def test_suggestions_give_way_to_given_labels(workspace, project, suggest, tagged, dealt):
    add(workspace, project, [marked("[Hot dogs] were cold, tea fine.", covers=[ASPECT])])
    change_settings(workspace, project.id, OPERATOR, task="triplets")
    fits = Quad((0, 8), (14, 18), None, "negative")
    predicted = Labels.from_quads([fits, Quad((20, 23), (24, 28), None, "positive")])
    suggest(tagged(Sentence("Hot dogs were cold, tea fine.", labels=predicted)))
    (task,) = dealt().values()
    assert (terms(task), task.suggested.quads) == (["cold", "fine"], (fits,))


def test_test_and_blind_sentences_are_shown_none(workspace, project, suggest, tagged, dealt):
    add(workspace, project, bare(SOUP), split="test", file_name="test")
    add(workspace, project, [Sentence(SOUP.text.upper()), *bare(TEA)], split="train")
    assert "1 test sentence only serve to score" in suggest(tagged(SOUP, TEA)).stdout
    assert [text for text, task in dealt().items() if task.suggested.spans] == [TEA.text]
    change_settings(workspace, project.id, OPERATOR, overlap_share=1.0)
    assert not any(task.suggested.spans or task.source_id for task in dealt().values())


def test_the_model_serves_where_the_source_has_nothing(workspace, project, suggest, tagged, dealt):
    add(workspace, project, bare(SOUP, TEA, REVIEW))
    of_model = (Span(0, 3, OPINION), Span(5, 8, ASPECT))
    entries = [
        QueueEntry(one.key, "uncertain", 1, Labels(of_model, BOTH))
        for one in stored(workspace, project)
    ]
    rank(workspace, project, entries, model_id=7)
    suggest(tagged(SOUP, marked("Weak [tea.]", covers=[ASPECT])))
    source = get_project(workspace, project.id).settings.suggestions_from
    assert [(terms(task), task.source_id, task.model_id) for task in dealt().values()] == [
        (["soup", "cold"], source, None),
        (["Wea", "tea."], source, 7),
        (["The", "oup"], None, 7),
    ]
    suggest("--show", "model")
    assert {(task.suggested.spans, task.source_id) for task in dealt().values()} == {
        (of_model, None)
    }
    rank(workspace, project, entries, source_id=99)
    assert {(task.source_id, task.model_id) for task in dealt().values()} == {(99, None)}


def test_another_file_of_the_same_name_is_another_source(
    workspace, project, suggest, tagged, dealt
):
    add(workspace, project, bare(TEA))
    for _ in range(2):
        assert suggest(tagged(TEA)).stdout.startswith('"tagged.jsonl" ')
    assert suggest(tagged(marked("Weak [tea]."))).stdout.startswith('"tagged.jsonl (2)" ')
    assert terms(dealt()[TEA.text]) == ["tea"]
    before = sources.revision(workspace, get_project(workspace, project.id))
    suggest(tagged(marked("Weak [tea].")))
    assert sources.revision(workspace, get_project(workspace, project.id)) != before
    suggest("--show", "tagged.jsonl")
    assert terms(dealt()[TEA.text]) == ["Weak", "tea"]
    assert '"model (2)"' in suggest(tagged(TEA), "--name", "model").stdout
    assert 'Choose from "tagged.jsonl", ' in suggest("--show", "nobody").stderr


def test_a_bad_file_changes_nothing(workspace, project, suggest, tagged, tmp_path):
    add(workspace, project, bare(SOUP))
    assert "none of its texts is in the project" in suggest(tagged(TEA)).stderr
    assert "no predictions for them" in suggest(tagged(*bare(SOUP))).stderr
    broken = tmp_path / "broken.jsonl"
    broken.write_text(tagged(SOUP).read_text() + "{oops\n")
    assert "broken.jsonl, line 2" in suggest(broken).stderr
    assert suggest().exit_code == suggest(broken, "--llm").exit_code == 2
    assert [one["name"] for one in json.loads(suggest("--scores", "--json").stdout)] == ["model"]


def test_scores_keep_apart_the_labels_made_with_the_source_on_screen(
    workspace, project, suggest, tagged, dealt, ann
):
    tested = marked("{Stale} [bread] and [jam].")
    add(workspace, project, [tested], split="test", file_name="test")
    add(workspace, project, [marked("The [soup] was cold.", covers=[ASPECT]), *bare(TEA)])
    suggest(tagged(marked("{Stale} [bread] and jam."), marked("[The soup] was {cold}."), TEA))
    task = dealt()[TEA.text]
    accepted = submission(task, *task.suggested.spans, source_id=task.source_id, accepted=True)
    saving.save(workspace, project.id, ann, accepted)
    _, record = json.loads(suggest("--scores", "--json").stdout)
    assert [(s["against"], s["label"], s["gold"], round(s["f1"])) for s in record["scores"]] == [
        ("test", ASPECT, 2, 67),
        ("test", OPINION, 1, 100),
        ("unseen", ASPECT, 1, 0),
        ("seen", ASPECT, 1, 100),
        ("seen", OPINION, 1, 100),
    ]
    assert "Test sentences (1 sentence): aspect F1 66.7 on 2" in suggest("--scores").stdout

    suggest("--forget", "tagged.jsonl")
    model, record = json.loads(suggest("--scores", "--json").stdout)
    assert (model["chosen"], record["sentences"], record["accepted"]) == (True, 0, 1)
    assert stored(workspace, project)[-1].sentence.labels == TEA.labels


def test_an_upload_is_taken_by_the_worker(workspace, project, tagged, dealt):
    add(workspace, project, bare(TEA))
    content = tagged(TEA).read_bytes()
    upload = receive(workspace, OPERATOR, "tea.jsonl", len(content), io.BytesIO(content))
    job = files.request_taking(workspace, project.id, OPERATOR, upload, ReadOptions(), "Teapot")
    running.run(workspace, running.claim(workspace, [job.kind]))
    assert jobs.get(workspace, job.id).result["summary"].startswith('"Teapot" has')
    assert terms(dealt()[TEA.text]) == ["Weak", "tea"]


def test_a_source_belongs_to_its_project(workspace, project, suggest, tagged):
    add(workspace, project, bare(TEA))
    suggest(tagged(TEA))
    source_id = get_project(workspace, project.id).settings.suggestions_from
    other = create_project(workspace, OPERATOR, "other")
    for change in (sources.show_from, sources.forget):
        with pytest.raises(RncrfError, match="not one of this project's"):
            change(workspace, other.id, OPERATOR, source_id)


def test_predictions_come_back_with_a_deleted_project(workspace, project, suggest, tagged, dealt):
    add(workspace, project, bare(TEA))
    suggest(tagged(TEA))
    backup = back_up(workspace, OPERATOR)
    delete_project(workspace, project.id, OPERATOR)
    purge(workspace, project.id)
    restore_project(workspace, OPERATOR, backup, project.name)
    assert terms(dealt()[TEA.text]) == ["Weak", "tea"]
