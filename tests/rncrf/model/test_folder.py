import errno
import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from rncrf.errors import RncrfError
from rncrf.model.record import read_manifest
from rncrf.model.settings import PRESETS
from rncrf.model.tagger import Model
from tests.rncrf.model.reviews import OFFLINE, fit, plain, review, reviews, write_tiny_bert

PROBES = [*reviews(6, seed=5), plain("The broth was tepid")]


@pytest.fixture
def saved(model, tmp_path):
    model.save(tmp_path / "model", {"revision": 7})
    return tmp_path / "model"


def edit_manifest(folder, edit):
    manifest = json.loads((folder / "model.json").read_text())
    edit(manifest)
    (folder / "model.json").write_text(json.dumps(manifest))


def test_a_loaded_model_is_the_saved_one(model, saved):
    loaded = Model.load(saved)
    assert sorted(os.listdir(saved)) == ["model.json", "weights.safetensors"]
    assert loaded.predict(PROBES) == model.predict(PROBES)
    assert (
        read_manifest(saved)[0]
        == loaded.record
        == replace(model.record, provenance={"revision": 7})
    )
    assert fit(reviews(70), parent=loaded).predict(PROBES) == fit(
        reviews(70), parent=model
    ).predict(PROBES)


def test_a_folder_that_the_first_release_wrote_still_tags_as_it_did():
    released = Model.load(Path(__file__).with_name("format-1"))
    (spans,) = released.predict([review("lamb curry", "tepid")])
    assert [span.identity for span in spans] == [(4, 14, "ASPECT"), (19, 24, "OPINION")]
    assert [span.confidence for span in spans] == pytest.approx([0.96334, 0.69480], abs=1e-4)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_a_folder_needs_none_of_the_files_that_it_was_trained_with(preset, tmp_path, forget):
    files = tmp_path / "files"
    encoder = write_tiny_bert(files / "encoder", seed=3)
    (files / "lexicon.txt").write_text("rude\ntepid\n")
    (files / "vectors.txt").write_text("soup 1 0 2\nbroth 1 0.1 2\nrude -1 3 0\n")
    settings = replace(
        PRESETS[preset],
        encoder=str(encoder) if preset == "default" else None,
        encoder_layers=(2,),
        lexicon=str(files / "lexicon.txt"),
        vectors=str(files / "vectors.txt"),
        minimum_steps=0,
    )
    model = fit(reviews(30), settings)
    wanted = model.assess(PROBES)[-1].marginals
    model.save(tmp_path / "model")
    shutil.rmtree(files)
    (tmp_path / "model").rename(tmp_path / "moved")
    forget()

    loaded = Model.load(tmp_path / "moved")
    assert loaded.assess(PROBES)[-1].marginals == pytest.approx(wanted, abs=1e-3)
    assert fit(reviews(34), settings, parent=loaded).record.warm_rounds == 1


@pytest.mark.parametrize(
    ("resource", "content"),
    [("lexicon", "rude\ntepid\n"), ("vectors", "rude 1 0 -1\ntepid 1 0 -1\nhere -1 0 1\n")],
)
def test_a_resource_speaks_for_words_that_training_never_saw(resource, content, tmp_path):
    (tmp_path / "file.txt").write_text(content)
    features = {"hidden_features": (), "tag_features": (), resource: str(tmp_path / "file.txt")}
    model = fit(reviews(40), replace(OFFLINE, **features))
    seen, listed, unlisted = model.assess([plain(word) for word in ("rude", "tepid", "vivid")])
    assert listed.marginals == pytest.approx(seen.marginals)
    assert listed.marginals[0, 3] > unlisted.marginals[0, 3] + 0.01


def flip_last_byte(path):
    content = path.read_bytes()
    path.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "not a model folder"),
        (lambda f: (f / "model.json").write_text('{"format": "rncrf-model", "ver'), "damaged"),
        (lambda f: (f / "model.json").write_text("[]"), "damaged"),
        (lambda f: (f / "weights.safetensors").unlink(), "weights.safetensors cannot be read"),
        (lambda f: flip_last_byte(f / "weights.safetensors"), "not as it was saved"),
        (lambda f: edit_manifest(f, lambda m: m.update(version=99)), "Upgrade rncrf"),
        (lambda f: edit_manifest(f, lambda m: m["files"].update({"../x": ""})), "outside"),
        (lambda f: edit_manifest(f, lambda m: m["record"]["settings"].update(window=9)), "not fit"),
    ],
)
def test_a_damaged_folder_gets_a_plain_message(saved, damage, message):
    damage(saved)
    with pytest.raises(RncrfError, match=message) as raised:
        Model.load(saved)
    assert str(saved) in str(raised.value)


def test_a_full_disk_leaves_the_older_model_and_nothing_else(model, saved, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    for folder in saved, saved.with_name("another"):
        with pytest.raises(RncrfError, match="No space left"):
            model.with_temperature(3).save(folder)
    assert os.listdir(saved.parent) == ["model"]
    assert Model.load(saved).record.temperature == 1


def test_saving_replaces_a_model_but_never_other_files(model, saved):
    model.with_temperature(3).save(saved)
    assert read_manifest(saved)[0].temperature == 3
    (saved / "notes.txt").write_text("mine")
    with pytest.raises(RncrfError, match="holds other files"):
        model.save(saved)
    assert (saved / "notes.txt").read_text() == "mine"
