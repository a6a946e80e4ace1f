"""What a fit begins with: nothing, a base, or a parent."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Final

import numpy as np
import torch

from rncrf.errors import RncrfError
from rncrf.model.compiled import Floats
from rncrf.model.devices import choose_device
from rncrf.model.encoders.frozen import FrozenEncoder, frozen_encoder
from rncrf.model.encoders.source import locate
from rncrf.model.encoders.transformer import TunedEncoder
from rncrf.model.features.examples import Vocabularies
from rncrf.model.features.tokens import PackedTokens
from rncrf.model.features.vocabulary import Vocabulary, as_keys, digest
from rncrf.model.features.word_lists import learn_name_lists, read_lexicon
from rncrf.model.folder import Encoder
from rncrf.model.network.network import Network, inherit
from rncrf.model.settings import Settings
from rncrf.model.tagger import Model
from rncrf.model.vectors import load_vectors
from rncrf.system.progress import Progress
from rncrf.text.sentences import Sentence

# Sources differ widely in scale, and long vectors saturate the tree at the paper's learning rate.
_VECTOR_LENGTH: Final = 2.5


@dataclass(frozen=True, slots=True)
class Start:
    """`inherited` has the weights to copy, and `vectors` any word vectors that it lacks."""

    known: Vocabularies
    encoder: Encoder
    encoder_revision: str | None
    inherited: Network | None = None
    vectors: Floats | None = None

    def network(self, settings: Settings, known: Vocabularies, state_width: int) -> Network:
        """Return a new network for a vocabulary that has grown from this one."""
        if self.vectors is not None:
            width = self.vectors.shape[1]
        elif self.inherited is not None:
            width = self.inherited.vector_width
        else:
            width = settings.dimension if settings.inputs == "vectors" else 0
        network = Network(settings, known, width, state_width)
        if self.inherited is not None:
            if settings.inputs == "features":
                # Random rows for new features would disturb what it knows.
                for weights in network.parameters():
                    weights.data.zero_()
            inherit(network, self.inherited.state_dict())
        if self.vectors is not None:
            network.inputs.vectors.data[1 : len(self.vectors) + 1] = torch.from_numpy(self.vectors)
        return network


def from_nothing(
    sentences: Sequence[Sentence], tokens: PackedTokens, settings: Settings, progress: Progress
) -> Start:
    known, vectors = _with_word_lists(Vocabularies(), sentences, tokens, settings, progress)
    if settings.encoder is None:
        return Start(known, None, None, vectors=vectors)
    source, device = locate(settings.encoder, progress=progress), choose_device(settings.device)
    encoder: Encoder
    if settings.fine_tune:
        progress("Loading the encoder", None)
        encoder = TunedEncoder(source, settings.encoder_layers, device)
    else:
        encoder = frozen_encoder(source, settings.encoder_layers, device)
    return Start(known, encoder, source.revision, vectors=vectors)


def from_base(
    base: Model,
    sentences: Sequence[Sentence],
    tokens: PackedTokens,
    settings: Settings,
    progress: Progress,
) -> Start:
    """The base's weights, and those of the settings' word lists that are not the base's own."""
    shared = {
        name: None
        for name in ("lexicon", "vectors")
        if getattr(settings, name) == getattr(base.record.settings, name)
    }
    unread = replace(settings, **shared)  # type: ignore[arg-type]
    known, vectors = _with_word_lists(base.vocabularies, sentences, tokens, unread, progress)
    return replace(from_parent(base), known=known, vectors=vectors)


def from_parent(parent: Model) -> Start:
    encoder = parent.encoder.copy() if isinstance(parent.encoder, TunedEncoder) else parent.encoder
    # The starter names no revision, and takes whichever is installed.
    revision = (
        encoder.source.revision
        if isinstance(encoder, FrozenEncoder)
        else parent.record.encoder_revision
    )
    return Start(parent.vocabularies, encoder, revision, parent.network)


def _with_word_lists(
    known: Vocabularies,
    sentences: Sequence[Sentence],
    tokens: PackedTokens,
    settings: Settings,
    progress: Progress,
) -> tuple[Vocabularies, Floats | None]:
    """Take in the lexicon, name lists and vectors. From here on the model has its own copies."""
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
