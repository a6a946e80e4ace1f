"""Training a model, from nothing or from an earlier one."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Final

import numpy as np
import torch

from rncrf.errors import RncrfError
from rncrf.model import schedule
from rncrf.model.compiled import Floats
from rncrf.model.crf import mask_of
from rncrf.model.devices import choose_device, one_thread
from rncrf.model.dropout import Dropout
from rncrf.model.encoders.frozen import FrozenEncoder, frozen_encoder
from rncrf.model.encoders.source import locate
from rncrf.model.encoders.transformer import TunedEncoder
from rncrf.model.examples import Vocabularies, allowed_masks, make_examples
from rncrf.model.fitting import Fitter
from rncrf.model.folder import Encoder
from rncrf.model.inputs import FeatureInputs
from rncrf.model.network import Network
from rncrf.model.record import ModelRecord
from rncrf.model.settings import Settings
from rncrf.model.tagger import Model
from rncrf.model.tokens import PackedTokens, pack_tokens
from rncrf.model.vocabulary import Vocabulary, as_keys, digest
from rncrf.model.word_lists import learn_name_lists, read_lexicon
from rncrf.progress import Progress, silent
from rncrf.sentences import Sentence
from rncrf.spans import LABELS, Label
from rncrf.vectors import load_vectors

_WARM_STRENGTH: Final = 0.5
# Sources differ widely in scale, and long vectors saturate the tree at the paper's learning rate.
_VECTOR_LENGTH: Final = 2.5


def train(
    sentences: Sequence[Sentence],
    settings: Settings,
    *,
    parser: str,
    seed: int = 0,
    parent: Model | None = None,
    cache: Path | None = None,
    progress: Progress = silent,
) -> Model:
    """Learn from parsed sentences, each of which may be labelled wholly, partly or not at all.

    With `parent`, go on from a copy of its weights and dwell on what it has not seen. A parent with
    other settings, another parser or other labels is ignored. `cache` is a folder for encoded
    sentences.
    """
    labels = _labels_with_examples(sentences, settings)
    sentences = [s for s in sentences if s.labels.covers.intersection(labels) and s.text.strip()]
    tokens = pack_tokens(sentences)
    if not all(sentence.tokens for sentence in sentences):
        sentences = [sentence for sentence in sentences if sentence.tokens]
        tokens = pack_tokens(sentences)
    if parent is not None:
        before = parent.record
        if (before.settings, before.parser, before.labels) != (settings, parser, labels):
            parent = None
    random = np.random.default_rng(seed % 2**64)
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.manual_seed(int(random.integers(2**62)))
        record = ModelRecord(settings, seed, parser, labels=labels, sentences=len(sentences))
        return _fit(sentences, tokens, record, parent, cache, random, progress)


def _fit(
    sentences: Sequence[Sentence],
    tokens: PackedTokens,
    record: ModelRecord,
    parent: Model | None,
    cache: Path | None,
    random: np.random.Generator,
    progress: Progress,
) -> Model:
    settings = record.settings
    device = choose_device(settings.device)
    if parent is None:
        known, vectors = _read_resources(sentences, tokens, settings, progress)
        encoder, revision = _open_encoder(settings, device, progress)
    else:
        known, vectors = parent.vocabularies, None
        encoder, revision = parent.encoder, parent.record.encoder_revision
        encoder = encoder.copy() if isinstance(encoder, TunedEncoder) else encoder
    tuned = encoder if isinstance(encoder, TunedEncoder) else None
    states = None
    if isinstance(encoder, FrozenEncoder):
        states = encoder.states(sentences, tokens, cache, progress)

    allowed = allowed_masks(sentences, record.labels)
    examples_seen = schedule.example_keys(tokens, allowed)
    new = known.lessons.rows(examples_seen) < 0
    known = replace(known.grown(tokens, settings), lessons=Vocabulary().grown(examples_seen))
    state_width = tuned.width if tuned else 0 if states is None else states.shape[1]
    network = _new_network(settings, known, vectors, state_width, parent)
    if parent is None and states is not None and isinstance(network.inputs, FeatureInputs):
        network.inputs.standardise_by(states)
    if encoder is None:
        network.to(device)

    examples = make_examples(sentences, tokens, known, settings, states)
    possible = mask_of(record.labels)
    fitter = Fitter(network, tuned, examples, allowed, possible, Dropout(random), progress)
    shown = np.arange(len(sentences)).repeat(schedule.repeats(sentences, record.labels))
    if tuned:
        tuned.module.train()
    with one_thread(tuned is None or device.type != "cpu"):
        if parent is not None:
            epochs = schedule.warm_epochs(shown, new, settings, random)
            if settings.inputs == "features":
                network.shrink(schedule.kept_share(epochs[0], shown, new))
            losses = fitter.train(epochs, _WARM_STRENGTH)
        else:
            count, size = settings.pretraining_epochs, settings.pretraining_batch_size
            losses = (
                fitter.pretrain(schedule.plain_epochs(shown, count, size, random)) if count else []
            )
            losses += fitter.train(schedule.cold_epochs(shown, settings, random))
    if tuned:
        tuned.module.eval()

    record = replace(
        record,
        encoder=settings.encoder,
        encoder_revision=revision,
        losses=tuple(losses),
        warm_rounds=0 if parent is None else parent.record.warm_rounds + 1,
    )
    return Model(record, known, network, encoder, cache)


def _labels_with_examples(sentences: Sequence[Sentence], settings: Settings) -> tuple[Label, ...]:
    seen = {
        span.label
        for sentence in sentences
        for span in sentence.labels.spans
        if span.label in sentence.labels.covers
    }
    labels = tuple(label for label in LABELS if label in seen and label in settings.labels)
    if not labels:
        wanted = " or ".join(label.lower() for label in settings.labels)
        raise RncrfError(f"There is nothing to learn from yet. Mark some {wanted} terms first.")
    return labels


def _read_resources(
    sentences: Sequence[Sentence], tokens: PackedTokens, settings: Settings, progress: Progress
) -> tuple[Vocabularies, Floats | None]:
    """Take in the lexicon, name lists and vectors. From here on the model has its own copies."""
    known = Vocabularies()
    if settings.lexicon is not None:
        known = replace(known, lexicon=read_lexicon(settings.lexicon))
    if settings.name_lists:
        terms, words = learn_name_lists(sentences)
        known = replace(known, aspect_terms=terms, aspect_words=words)
    if settings.vectors is None:
        return known, None
    progress("Reading word vectors", None)
    used = {word for sentence in sentences for word in sentence.words}
    vectors = load_vectors(settings.vectors, used, first=settings.vector_words)
    keys = as_keys(map(digest, vectors.words))
    kept = np.isin(keys, [tokens.attribute("word"), tokens.attribute("spelling")])
    if not kept.any():
        raise RncrfError(f"{settings.vectors} has a vector for none of the text's words.")
    kept[: settings.vector_words] = True
    matrix = vectors.matrix[kept]
    if settings.inputs == "features":
        matrix -= matrix.mean(0)
        matrix /= np.maximum(np.sqrt(np.square(matrix).mean(1, keepdims=True)), 1e-6)
    else:
        matrix *= _VECTOR_LENGTH / max(np.linalg.norm(matrix, axis=1).mean(), 1e-6)
    return replace(known, words=Vocabulary(keys[kept])), matrix


def _open_encoder(
    settings: Settings, device: torch.device, progress: Progress
) -> tuple[Encoder, str | None]:
    if settings.encoder is None:
        return None, None
    source = locate(settings.encoder, progress=progress)
    if settings.fine_tune:
        progress("Loading the encoder", None)
        return TunedEncoder(source, settings.encoder_layers, device), source.revision
    return frozen_encoder(source, settings.encoder_layers, device), source.revision


def _new_network(
    settings: Settings,
    known: Vocabularies,
    vectors: Floats | None,
    state_width: int,
    parent: Model | None,
) -> Network:
    if parent is not None:
        network = Network(settings, known, parent.network.vector_width, state_width)
        network.inherit(parent.network.state_dict())
    elif vectors is not None:
        network = Network(settings, known, vectors.shape[1], state_width)
        network.inputs.vectors.data[1 : len(vectors) + 1] = torch.from_numpy(vectors)
    else:
        width = settings.dimension if settings.inputs == "vectors" else 0
        network = Network(settings, known, width, state_width)
    return network
