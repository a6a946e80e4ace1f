"""A trained model: tagging, assessing, saving and loading."""

import math
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, Final

import numpy as np
import torch

from rncrf.errors import RncrfError
from rncrf.metrics.confidence import soften
from rncrf.model.assessment import Assessment
from rncrf.model.blend import Blend
from rncrf.model.compiled import Halves, Indices, floats
from rncrf.model.conventions import Scored, widened
from rncrf.model.devices import one_thread
from rncrf.model.encoders.frozen import FrozenEncoder
from rncrf.model.encoders.transformer import TunedEncoder
from rncrf.model.features.examples import Vocabularies, allowed_masks, make_examples, text_keys
from rncrf.model.features.tokens import PackedTokens, pack_tokens
from rncrf.model.folder import Encoder, read_folder, write_folder
from rncrf.model.network.crf import Taggings, mask_of
from rncrf.model.network.network import Network
from rncrf.model.quads.head import Head
from rncrf.model.quads.predicting import predict_quads, worth_stating
from rncrf.model.record import ModelRecord
from rncrf.model.training.schedule import example_keys
from rncrf.parsers.loading import load_parser
from rncrf.parsers.names import in_language
from rncrf.parsers.plain import GivenTrees
from rncrf.system.progress import Progress, silent
from rncrf.text.labels import ASPECT, OPINION, Label, Labels, Part, Span
from rncrf.text.sentences import Sentence, folded
from rncrf.text.tags import BEGIN, TAGS

_TOKENS_A_CHUNK: Final = 4096
_STOCK_PHRASE_TOKENS: Final = 7


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """An RNCRF. It never changes: retraining or calibrating it makes another."""

    record: ModelRecord
    vocabularies: Vocabularies
    network: Network
    encoder: Encoder
    cache: Path | None = None
    heads: Mapping[Part, Head] = field(default_factory=dict)
    blend: Blend = field(default_factory=Blend)
    keeps_states: bool = True
    """Whether encoded sentences stay in memory. One pass over many sentences gains nothing."""

    def __repr__(self) -> str:
        record = self.record
        return f"<Model {record.settings.preset}: {record.sentences} sentences, {record.parser}>"

    @classmethod
    def load(
        cls, folder: str | PathLike[str], cache: Path | None = None, progress: Progress = silent
    ) -> "Model":
        """Read a model folder. `cache` is a folder for encoded sentences."""
        record, known, network, encoder, heads, blend = read_folder(Path(folder), progress)
        return cls(record, known, network, encoder, cache, heads, blend)

    def save(
        self,
        folder: str | PathLike[str],
        provenance: Mapping[str, Any] | None = None,
        *,
        half: bool = False,
    ) -> None:
        """Write the folder whole or not at all. `provenance` adds JSON values to the record.

        With `half`, weights are stored in half precision.
        """
        record = replace(self.record, provenance={**self.record.provenance, **(provenance or {})})
        parts = self.vocabularies, self.network, self.encoder, self.heads, self.blend
        write_folder(Path(folder), record, *parts, half)

    def with_temperature(self, temperature: float) -> "Model":
        """Return this model with each span's confidence softened, as `soften` describes."""
        if not 0 < temperature < math.inf:
            raise RncrfError(f"The temperature is {temperature}; it must be above zero.")
        return replace(
            self, record=replace(self.record, temperature=float(temperature), temperatures={})
        )

    def with_heads(self, heads: Mapping[Part, Head]) -> "Model":
        classes = {part: list(head.classes) for part, head in heads.items()}
        return replace(self, record=replace(self.record, classes=classes), heads=heads)

    def has_learnt(self, sentences: Sequence[Sentence]) -> list[bool]:
        """Return whether it, or a model before it, learnt from each parsed sentence.

        Short ones never count: "Highly recommended." is in every corpus by chance.
        """
        known = self.vocabularies
        # A model of format 1 knows a sentence only together with its tree and labels.
        whole = example_keys(pack_tokens(sentences), allowed_masks(sentences, self.record.labels))
        found = (known.texts.rows(text_keys(sentences)) >= 0) | (known.lessons.rows(whole) >= 0)
        # One of format 2 knows it only with the same spacing and quote marks.
        found |= known.texts.rows(text_keys(sentences, folded)) >= 0
        return [
            bool(met) and len(sentence.tokens) > _STOCK_PHRASE_TOKENS
            for sentence, met in zip(sentences, found, strict=True)
        ]

    def tag(self, texts: str | Iterable[str], *, parser: str | None = None) -> list[Sentence]:
        """Parse raw sentences with the model's own parser, and return them with their labels."""
        raw = []
        for number, text in enumerate([texts] if isinstance(texts, str) else texts, 1):
            if not isinstance(text, str):
                raise RncrfError(f"Text {number} is {text!r:.60}, which is not a string.")
            raw.append(Sentence(text))
        parsed = self.parse(raw, parser)
        return [
            replace(sentence, labels=labels)
            for sentence, labels in zip(parsed, self.label(parsed), strict=True)
        ]

    def parse(self, sentences: Sequence[Sentence], parser: str | None = None) -> list[Sentence]:
        """Parse as the model's training sentences were parsed, unless another parser is named."""
        chosen = load_parser(
            in_language(parser or self.record.parser, self.record.settings.language)
        )
        parsed = chosen.parse(sentences)
        if isinstance(chosen, GivenTrees) and any(s.tokens and not s.has_tree for s in parsed):
            warnings.warn(
                "This model learnt from a CoNLL-U file's trees, and is less accurate on text that "
                "has none. Pass parser= with the parser that made those trees.",
                stacklevel=3,
            )
        return parsed

    def predict(
        self, sentences: Sequence[Sentence], *, given: bool = False, progress: Progress = silent
    ) -> list[tuple[Span, ...]]:
        """Return each parsed sentence's best spans. With `given`, they agree with its labels."""
        found: list[tuple[Span, ...]] = []
        for chunk, scored in self._score(sentences, progress):
            taggings = scored.taggings(allowed_masks(chunk, self.record.labels) if given else None)
            found += self._spans(scored.tokens, taggings, taggings.best()[0], None)
        return found

    def label(self, sentences: Sequence[Sentence], progress: Progress = silent) -> list[Labels]:
        """Return each parsed sentence's spans and quads, from its text alone.

        Quads that are unlikely as a whole are left out. `assess` suggests those too.
        """
        found: list[Labels] = []
        covers = frozenset(self.record.labels)
        for chunk, scored in self._score(sentences, progress):
            tokens, states, taggings = scored.tokens, scored.states, scored.taggings()
            spans = self._spans(tokens, taggings, taggings.best()[0], None)
            quads = predict_quads(self.heads, chunk, spans, tokens, states)
            found += (
                Labels.from_quads(worth_stating(said, marked), marked, covers, self.heads)
                if self.heads
                else Labels(marked, covers)
                for marked, said in zip(spans, quads, strict=True)
            )
        return found

    def assess(
        self,
        sentences: Sequence[Sentence],
        progress: Progress = silent,
        *,
        parts: Collection[Part] = (),
    ) -> list[Assessment]:
        """Return the marginals and suggestions for parsed sentences, given their labels.

        Suggestions include those `parts` of quads that the model has learnt.
        """
        found: list[Assessment] = []
        heads = {part: head for part, head in self.heads.items() if part in parts}
        for chunk, scored in self._score(sentences, progress):
            tokens, states = scored.tokens, scored.states
            if any(sentence.labels.covers for sentence in chunk):
                taggings = scored.taggings(allowed_masks(chunk, self.record.labels))
            else:
                taggings = scored.taggings()
            tags, best = taggings.best()
            marginals, offsets = taggings.marginals().astype(np.float32), tokens.offsets.tolist()
            spans = self._spans(tokens, taggings, tags, chunk)
            marked = [(*one.labels.spans, *own) for one, own in zip(chunk, spans, strict=True)]
            found += map(
                Assessment,
                spans,
                map(marginals.__getitem__, map(slice, offsets, offsets[1:])),
                best.tolist(),
                map(tuple, predict_quads(heads, chunk, marked, tokens, states)),
            )
        return found

    @torch.no_grad()
    def states(
        self, sentences: Sequence[Sentence], tokens: PackedTokens, progress: Progress = silent
    ) -> Halves | None:
        """Return the encoder's states as (tokens, width), if there is an encoder."""
        encoder = self.encoder
        if isinstance(encoder, FrozenEncoder):
            return encoder.states(sentences, tokens, self.cache, progress, keep=self.keeps_states)
        if encoder is None:
            return None
        states = []
        for first, chunk in _chunks(sentences):
            progress("Encoding sentences", first / len(sentences))
            states.append(_halves(encoder(chunk)))
        return np.concatenate(states)

    @torch.no_grad()
    def scored(self, sentences: Sequence[Sentence]) -> Scored:
        """Return what the CRF decodes, before any span is widened."""
        tokens, states = pack_tokens(sentences), None
        emissions = np.empty((0, len(TAGS)), np.float32)
        if len(tokens.heads):
            encoded = self.encoder(sentences) if isinstance(self.encoder, TunedEncoder) else None
            states = self.states(sentences, tokens) if encoded is None else None
            settings = self.record.settings
            examples = make_examples(sentences, tokens, self.vocabularies, settings, states)
            with one_thread():
                emissions = self.blend.emissions(floats(self.network(examples, encoded)), examples)
            states = states if encoded is None else _halves(encoded)
        transitions, possible = self.blend.transitions(self.network), mask_of(self.record.labels)
        return Scored(tokens, states, emissions, transitions, possible, self.network.inputs)

    def _score(
        self, sentences: Sequence[Sentence], progress: Progress
    ) -> Iterator[tuple[Sequence[Sentence], Scored]]:
        for first, chunk in _chunks(sentences):
            progress("Reading sentences", first / len(sentences))
            scored = self.scored(chunk)
            yield chunk, widened(scored, self.blend.edges) if len(scored.emissions) else scored

    def _spans(
        self,
        tokens: PackedTokens,
        taggings: Taggings,
        tags: Indices,
        labelled: Sequence[Sentence] | None,
    ) -> list[tuple[Span, ...]]:
        """Return each sentence's spans, less those that `labelled` already answers for."""
        places, confidences = taggings.spans(tags)
        owners, firsts, lasts, begins = places.T
        for each in self.record.labels:
            if (temperature := self.record.temperatures.get(each, self.record.temperature)) != 1:
                own = begins == BEGIN[each]
                confidences[own] = soften(confidences[own], temperature)
        columns = (owners, tokens.starts[firsts], tokens.ends[lasts], begins, confidences)
        found: list[list[Span]] = [[] for _ in range(len(tokens.offsets) - 1)]
        for owner, start, end, begin, confidence in zip(
            *(c.tolist() for c in columns), strict=True
        ):
            label: Label = ASPECT if begin == BEGIN[ASPECT] else OPINION
            if labelled is None or label not in labelled[owner].labels.covers:
                found[owner].append(Span(start, end, label, None, confidence))
        return list(map(tuple, found))


def _chunks(sentences: Sequence[Sentence]) -> Iterator[tuple[int, Sequence[Sentence]]]:
    """Yield runs of sentences, each with the index of its first."""
    first = size = 0
    for end, sentence in enumerate(sentences, 1):
        size += len(sentence.tokens)
        if size >= _TOKENS_A_CHUNK or end == len(sentences):
            yield first, sentences[first:end]
            first, size = end, 0


def _halves(states: torch.Tensor) -> Halves:
    return states.bfloat16().view(torch.int16).cpu().numpy()
