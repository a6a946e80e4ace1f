from dataclasses import replace
from functools import partial

import pytest
from click.testing import CliRunner

from annotation import embeddings, jobs
from annotation.accounts.roles import OPERATOR
from annotation.cli.main import cli
from annotation.embeddings import TermCount
from annotation.importing.files import import_sentences
from annotation.importing.staging import ImportOrigin
from annotation.job_kinds import JOB_KINDS
from annotation.learning.bases import live_settings
from annotation.projects.catalogue import change_settings
from rncrf.errors import RncrfError
from rncrf.formats.writing import write_sentences
from rncrf.model.vectors import load_vectors
from rncrf.papers.wdemb.embeddings import Embeddings
from rncrf.papers.wdemb.settings import EmbeddingSettings
from rncrf.system.progress import silent
from rncrf.text.labels import ASPECT, BOTH, OPINION, Labels, Span
from tests.rncrf.papers.wdemb.reviews import reviews, tree

pytestmark = pytest.mark.slow

QUICK = ("--dimension", "8", "--epochs", "1")


def add(workspace, project, sentences, split="train", parser=None):
    source = ImportOrigin(f"{split}.conllu", split)
    import_sentences(workspace, project.id, OPERATOR, sentences, source, parser)


def embed(*arguments):
    return CliRunner().invoke(cli, ["embed", *map(str, arguments)])


def conllu(path, count):
    with path.open("wb") as out:
        write_sentences(reviews(count), out, "conllu")
    return path


def test_a_file_with_trees_needs_no_parser_and_gives_vectors_for_training(
    workspace, project, tmp_path
):
    out = tmp_path / "made" / "here"
    result = embed(conllu(tmp_path / "reviews.conllu", 3700), "-o", out, *QUICK)
    assert result.exit_code == 0, result.output
    assert "Learnt 66 words" in result.stdout
    assert load_vectors(str(out)).matrix.shape == (66, 8)
    assert Embeddings.load(out).parser == "conllu"

    assert embeddings.folder_to_show(workspace, project.id, OPERATOR) is None
    change_settings(workspace, project.id, OPERATOR, vectors=str(out / "words.txt"))
    assert embeddings.folder_to_show(workspace, project.id, OPERATOR) == out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "out"], "at least 20,000 are needed"),
        (["-o", "out", "--parser", "none"], "learnt from dependency trees"),
        (["-o", "few.conllu/out"], "Cannot write in few.conllu/out"),
        (["-o", "out", "--learning-rate", "nan"], "learning rate must be above 0"),
        ([], "Give either FILE and -o DIR, or --project"),
    ],
)
def test_a_mistake_is_one_message_and_leaves_no_folder(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    result = embed(conllu(tmp_path / "few.conllu", 20), *arguments)
    assert result.exit_code != 0
    assert message in result.stderr
    assert not (tmp_path / "out").exists()


def test_a_project_learns_in_the_long_lane_and_never_from_test_text(
    workspace, project, monkeypatch
):
    monkeypatch.setattr(embeddings, "EmbeddingSettings", partial(EmbeddingSettings, epochs=1))
    secret = tree("recipe/0/root " + "secret/1/amod " * 10)
    add(workspace, project, [*reviews(3700), secret])
    add(workspace, project, [secret], "test")
    job = embeddings.request_embedding(workspace, project.id, OPERATOR)
    assert JOB_KINDS[job.kind].lane == "long"
    assert embeddings.run_embedding(workspace, job, silent)["words"] == 66
    folder = embeddings.folder_to_show(workspace, project.id, OPERATOR)
    assert "secret" not in embeddings.load(folder).vectors.words

    embeddings.use_in_training(workspace, project.id, OPERATOR, True)
    assert live_settings(workspace, project.id).vectors == str(folder)
    embeddings.use_in_training(workspace, project.id, OPERATOR, False)
    assert live_settings(workspace, project.id).vectors is None

    result = embed("--project", project.name, "--workspace", workspace.folder, *QUICK)
    assert result.exit_code == 0, result.output
    assert embeddings.load(folder).vectors.dimension == 8


@pytest.mark.parametrize(
    ("parser", "message"), [(None, "20,000 are needed.*Add 3,"), ("none", "this project has none")]
)
def test_no_job_is_queued_for_text_that_cannot_be_learnt_from(workspace, project, parser, message):
    add(workspace, project, reviews(20), parser=parser)
    with pytest.raises(RncrfError, match=message):
        embeddings.request_embedding(workspace, project.id, OPERATOR)
    assert jobs.latest(workspace, project.id, embeddings.JOB_KIND) is None


def test_a_term_is_mapped_once_under_its_commoner_label(workspace, project):
    def labelled(word, label, filler):
        sentence = tree(f"{word}/0/root {filler}/1/dep")
        return replace(sentence, labels=Labels((Span(0, len(word), label),), BOTH))

    text = [("Spice", ASPECT, "a"), ("spice", ASPECT, "b"), ("spice", OPINION, "c")]
    add(workspace, project, [labelled(*each) for each in [*text, ("hot", OPINION, "d")]])
    assert embeddings.term_counts(workspace, project.id, OPERATOR) == [
        TermCount("spice", ASPECT, 2),
        TermCount("hot", OPINION, 1),
    ]
