"""Training a model: from nothing, from a base, or warm from a parent."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path
from typing import Final

import numpy as np
import torch

from rncrf.errors import RncrfError
from rncrf.model.bases import settings_on
from rncrf.model.devices import choose_device, one_thread
from rncrf.model.encoders.frozen import FrozenEncoder
from rncrf.model.encoders.source import locate
from rncrf.model.encoders.transformer import TunedEncoder
from rncrf.model.features.examples import allowed_masks, make_examples, text_keys
from rncrf.model.features.tokens import pack_tokens
from rncrf.model.features.vocabulary import Vocabulary
from rncrf.model.network.crf import mask_of
from rncrf.model.network.dropout import Dropout
from rncrf.model.network.inputs import FeatureInputs
from rncrf.model.quads.learning import (
    HeadTrainer,
    categories_in,
    distinct,
    quad_keys,
    rehearsed,
    with_quads,
)
from rncrf.model.record import CHECKPOINTS_FOLDER, ModelRecord
from rncrf.model.settings import Settings
from rncrf.model.tagger import Model
from rncrf.model.training import schedule
from rncrf.model.training.checkpoint import Checkpoint
from rncrf.model.training.fine_tuning import FineTuning
from rncrf.model.training.fitting import Fitter
from rncrf.model.training.keeping import blended, with_conventions, with_pseudo_labels
from rncrf.model.training.schedule import Epoch
from rncrf.model.training.starts import Start, from_base, from_nothing, from_parent
from rncrf.system.progress import Progress, silent
from rncrf.text.labels import LABELS, Label, Part
from rncrf.text.partition import hold_out_to_watch
from rncrf.text.sentences import Sentence

_WARM_STRENGTH: Final = 0.5
_BASE_STRENGTH: Final = 0.7


def train(
    sentences: Sequence[Sentence],
    settings: Settings,
    *,
    parser: str,
    seed: int = 0,
    parent: Model | None = None,
    base: Model | None = None,
    parts: Collection[Part] = (),
    watched: tuple[Sequence[Sentence], Sequence[Sentence]] | None = None,
    cache: Path | None = None,
    progress: Progress = silent,
) -> Model:
    """Learn from parsed sentences, each of which may be labelled wholly, partly or not at all.

    With `parent`, go on from a copy of its weights and dwell on what it has not seen. A parent with
    other settings, another parser or other labels is ignored. Without one, a `base` is where the
    fit begins; one that cannot serve is an error. `parts` are those of quads to learn, as far as
    the labels cover them. `watched` divides the sentences into those that fine-tuning learns spans
    from and those that it is judged on; by default chance does. `cache` is a folder for encoded
    sentences and unfinished fine-tuning.
    """
    if base is not None:
        settings = settings_on(base.record, settings, parser)
    labels = _learnable_labels(sentences, settings, base)
    sentences = _usable(sentences, labels)
    if not sentences:
        raise _nothing_to_learn(settings)
    if parent is not None:
        before = parent.record
        if (before.settings, before.parser, before.labels) != (settings, parser, labels):
            parent = None
    random = np.random.default_rng(seed % 2**64)
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.manual_seed(int(random.integers(2**62)))
        record = ModelRecord(settings, seed, parser, labels=labels, sentences=len(sentences))
        taught, development = sentences, list[Sentence]()
        if base is not None:
            base = replace(base, cache=cache)
            adapted = with_conventions(base, sentences)
            taught = with_pseudo_labels(sentences, adapted)
        elif settings.fine_tune and parent is None:
            halves = watched or hold_out_to_watch(sentences, range(len(sentences)), seed % 2**64)
            taught, development = (_usable(half, labels) for half in halves)
        run = _Run(taught, record, cache, random, progress)
        if parent is not None:
            model = run.warm(parent)
        elif base is not None:
            model = run.on_base(base)
        else:
            model = run.fine_tuned(development) if settings.fine_tune else run.cold()
        if base is not None:
            model = blended(model, base, adapted.blend.edges, sentences)
        return run.with_heads(model, sentences, parts, parent or base)


class _Run:
    """One fit. Each way to start has its own few lines of schedule."""

    def __init__(
        self,
        sentences: Sequence[Sentence],
        record: ModelRecord,
        cache: Path | None,
        random: np.random.Generator,
        progress: Progress,
    ) -> None:
        self._sentences, self._tokens, self._record = sentences, pack_tokens(sentences), record
        self._settings, self._cache = record.settings, cache
        self._random, self._progress = random, progress
        self._allowed = allowed_masks(sentences, record.labels)
        self._keys = schedule.example_keys(self._tokens, self._allowed)
        self._shown = np.arange(len(sentences)).repeat(schedule.repeats(sentences, record.labels))

    def cold(self) -> Model:
        settings, shown, random = self._settings, self._shown, self._random
        start = from_nothing(self._sentences, self._tokens, settings, self._progress)
        model, fitter = self._prepare(start)
        count, size = settings.pretraining_epochs, settings.pretraining_batch_size
        with self._learning(model):
            losses = (
                fitter.pretrain(schedule.plain_epochs(shown, count, size, random)) if count else []
            )
            losses += fitter.train(schedule.cold_epochs(shown, settings, random))
        return _recorded(model, losses)

    def fine_tuned(self, development: Sequence[Sentence]) -> Model:
        settings, lengths = self._settings, np.diff(self._tokens.offsets)

        def prepare() -> tuple[Model, Fitter]:
            start = from_nothing(self._sentences, self._tokens, settings, self._progress)
            return self._prepare(start)

        def plan(random: np.random.Generator) -> list[Epoch]:
            epochs = schedule.cold_epochs(self._shown, settings, random)
            return [schedule.by_length(epoch, lengths, random) for epoch in epochs]

        seed, checkpoint = self._record.seed % 2**64, Checkpoint(self._unfinished(development))
        with self._threads():
            return FineTuning(prepare, plan, development, seed, checkpoint, self._progress).run()

    def on_base(self, base: Model) -> Model:
        start = from_base(base, self._sentences, self._tokens, self._settings, self._progress)
        model, fitter = self._prepare(start)
        model.network.shrink(schedule.base_kept(len(self._sentences)))
        with self._learning(model):
            epochs = schedule.base_epochs(self._shown, self._settings, self._random)
            losses = fitter.train(epochs, _BASE_STRENGTH)
        return _recorded(model, losses)

    def warm(self, parent: Model) -> Model:
        model, fitter = self._prepare(from_parent(parent))
        new = parent.vocabularies.lessons.rows(self._keys) < 0
        epochs = schedule.warm_epochs(self._shown, new, self._settings, self._random)
        if self._settings.inputs == "features":
            model.network.shrink(schedule.kept_share(epochs[0], self._shown, new))
        with self._learning(model):
            losses = fitter.train(epochs, _WARM_STRENGTH)
        return _recorded(model, losses, parent.record.warm_rounds + 1)

    def with_heads(
        self,
        model: Model,
        sentences: Sequence[Sentence],
        parts: Collection[Part],
        earlier: Model | None,
    ) -> Model:
        """Add the heads for quads. They leave the span network as it is."""
        texts = model.vocabularies.texts.grown(text_keys(sentences))
        sentences = with_quads(sentences, parts if self._settings.inputs == "features" else ())
        sentences = distinct(sentences)
        known = replace(
            model.vocabularies, texts=texts, quads=Vocabulary().grown(quad_keys(sentences))
        )
        warm = model.record.warm_rounds > 0
        shown = rehearsed(sentences, model.vocabularies.quads, self._random) if warm else sentences
        trainer = HeadTrainer(model.states, self._random, self._progress, warm, self._settings)
        inherited = earlier.heads if earlier else {}
        heads = trainer.learn(shown, parts, categories_in(sentences), inherited)
        return replace(model, vocabularies=known).with_heads(heads)

    def _prepare(self, start: Start) -> tuple[Model, Fitter]:
        """Return the untrained model, and what will train it in place."""
        sentences, tokens, settings = self._sentences, self._tokens, self._settings
        known = replace(
            start.known.grown(sentences, tokens, settings),
            lessons=Vocabulary().grown(self._keys),
        )
        encoder, tuned, states = start.encoder, None, None
        if isinstance(encoder, FrozenEncoder):
            states = encoder.states(sentences, tokens, self._cache, self._progress)
            network = start.network(settings, known, states.shape[1])
            if start.inherited is None and isinstance(network.inputs, FeatureInputs):
                network.inputs.standardise_by(states)
        elif isinstance(encoder, TunedEncoder):
            encoder.tune_only(settings.tuned_layers)
            tuned, network = encoder, start.network(settings, known, encoder.width)
        else:
            network = start.network(settings, known, 0).to(choose_device(settings.device))
        examples = make_examples(sentences, tokens, known, settings, states)
        possible, dropout = mask_of(self._record.labels), Dropout(self._random)
        fitter = Fitter(network, tuned, examples, self._allowed, possible, dropout, self._progress)
        record = replace(
            self._record, encoder=settings.encoder, encoder_revision=start.encoder_revision
        )
        return Model(record, known, network, encoder, self._cache), fitter

    def _unfinished(self, development: Sequence[Sentence]) -> Path | None:
        """Return the checkpoint's folder, named after everything that decides the fit."""
        if self._cache is None:
            return None
        settings, judged = self._settings, [(one.text, one.labels.spans) for one in development]
        revision = locate(str(settings.encoder), progress=self._progress).revision
        place = choose_device(settings.device).type
        named = f"{self._record} {revision} {place} {judged}"
        key = blake2b(named.encode(errors="replace") + self._keys.tobytes(), digest_size=12)
        return self._cache / CHECKPOINTS_FOLDER / key.hexdigest()

    def _threads(self) -> AbstractContextManager[None]:
        """Only an encoder that is fine-tuned on the CPU has work enough for several."""
        settings = self._settings
        return one_thread(not settings.fine_tune or choose_device(settings.device).type != "cpu")

    @contextmanager
    def _learning(self, model: Model) -> Iterator[None]:
        tuned = model.encoder if isinstance(model.encoder, TunedEncoder) else None
        with self._threads(), tuned.learning() if tuned else nullcontext():
            yield


def _usable(sentences: Sequence[Sentence], labels: Sequence[Label]) -> list[Sentence]:
    """Words with no tokens stay, to be refused with the reason."""
    covering = (one for one in sentences if one.labels.covers.intersection(labels))
    return [s for s in covering if s.text.strip() and (s.tokens or any(map(str.isalnum, s.text)))]


def _recorded(model: Model, losses: Sequence[float], warm_rounds: int = 0) -> Model:
    record = replace(model.record, losses=tuple(losses), warm_rounds=warm_rounds)
    return replace(model, record=record)


def _learnable_labels(
    sentences: Sequence[Sentence], settings: Settings, base: Model | None
) -> tuple[Label, ...]:
    seen = {
        span.label
        for sentence in sentences
        for span in sentence.labels.spans
        if span.label in sentence.labels.covers
    }.union(base.record.labels if base else ())
    labels = tuple(label for label in LABELS if label in seen and label in settings.labels)
    if not labels:
        raise _nothing_to_learn(settings)
    return labels


def _nothing_to_learn(settings: Settings) -> RncrfError:
    wanted = " or ".join(label.lower() for label in settings.labels)
    return RncrfError(f"There is nothing to learn from yet. Mark some {wanted} terms first.")
