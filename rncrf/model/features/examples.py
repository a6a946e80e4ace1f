"""Sentences as the arrays that a network reads, and batches of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace

import numpy as np

from rncrf.model.compiled import Floats, Halves, Indices, Keys, Masks, Rows
from rncrf.model.features.templates import feature_keys
from rncrf.model.features.tokens import PackedTokens, offsets_of
from rncrf.model.features.vocabulary import Vocabulary, as_keys, digest
from rncrf.model.features.word_lists import POS_TAGS, listed, pos_flags
from rncrf.model.network.crf import mask_of
from rncrf.model.network.tree import Forest
from rncrf.model.settings import Settings
from rncrf.text.labels import Label
from rncrf.text.sentences import Sentence, text_identity
from rncrf.text.tags import OUTSIDE, allowed_tags


@dataclass(frozen=True, slots=True)
class Vocabularies:
    """Everything that a model knows by key."""

    hidden_features: Vocabulary = field(default_factory=Vocabulary)
    tag_features: Vocabulary = field(default_factory=Vocabulary)
    relations: Vocabulary = field(default_factory=Vocabulary)
    words: Vocabulary = field(default_factory=Vocabulary)
    """The words that have a vector."""
    lexicon: Vocabulary = field(default_factory=Vocabulary)
    aspect_terms: Vocabulary = field(default_factory=Vocabulary)
    aspect_words: Vocabulary = field(default_factory=Vocabulary)
    lessons: Vocabulary = field(default_factory=Vocabulary)
    """The labelled sentences that it learnt from, so that a warm retrain can tell the new ones."""
    quads: Vocabulary = field(default_factory=Vocabulary)
    """The same for the heads."""
    texts: Vocabulary = field(default_factory=Vocabulary)
    """Every text that it or any model before it learnt from."""

    def as_arrays(self) -> dict[str, Keys]:
        return {item.name: getattr(self, item.name).keys for item in fields(self)}

    def grown(
        self, sentences: Sequence[Sentence], tokens: PackedTokens, settings: Settings
    ) -> "Vocabularies":
        """Add the features and relations of these tokens, and their words if vectors are learnt."""
        words = self.words
        if settings.inputs == "vectors" and settings.tune_vectors:
            words = words.grown(tokens.attribute("word")[self.word_rows(tokens) == 0])
        texts = text_keys(sentences).repeat(np.diff(tokens.offsets))
        return replace(
            self,
            hidden_features=self.hidden_features.grown_by_shared(
                feature_keys(tokens, settings.hidden_features), texts, settings.fewest_texts
            ),
            tag_features=self.tag_features.grown_by_shared(
                feature_keys(tokens, settings.tag_features), texts, settings.fewest_texts
            ),
            relations=self.relations.grown(tokens.attribute("relation")),
            words=words,
        )

    def word_rows(self, tokens: PackedTokens) -> Rows:
        """Return each token's vector, in lower case if there is one. Row 0 is the unknown word."""
        lower = self.words.rows(tokens.attribute("word"))
        rows: Rows = np.where(lower >= 0, lower, self.words.rows(tokens.attribute("spelling"))) + 1
        return rows


@dataclass(frozen=True, slots=True)
class Examples:
    """Packed tokens. Row 0 of the relations and of the words stands for any unknown one."""

    sentences: Sequence[Sentence]
    offsets: Indices
    forest: Forest
    hidden_features: Rows
    tag_features: Rows
    words: Rows
    flags: Floats
    states: Halves | None
    """A frozen encoder's states, if there is one."""
    rows: Indices
    """Each token's place among all the examples."""

    def batch(self, chosen: Indices) -> "Examples":
        firsts = self.offsets[chosen]
        lengths = self.offsets[chosen + 1] - firsts
        offsets = offsets_of(lengths)
        shifts = (firsts - offsets[:-1]).repeat(lengths)
        rows = np.arange(offsets[-1]) + shifts
        forest, heads = self.forest, self.forest.heads[rows]
        return Examples(
            [self.sentences[index] for index in chosen.tolist()],
            offsets,
            Forest(
                np.where(heads < 0, heads, heads - shifts),
                forest.relations[rows],
                forest.heights[rows],
                forest.depths[rows],
            ),
            self.hidden_features.take(rows, 0),
            self.tag_features.take(rows, 0),
            self.words.take(rows, 0),
            self.flags.take(rows, 0),
            None if self.states is None else self.states.take(rows, 0),
            self.rows[rows],
        )


def text_keys(
    sentences: Sequence[Sentence], identity: Callable[[str], str] = text_identity
) -> Keys:
    return as_keys(digest(identity(sentence.text)) for sentence in sentences)


def flag_count(settings: Settings) -> int:
    return (
        len(POS_TAGS) * settings.pos_flags
        + 2 * settings.name_lists
        + (settings.lexicon is not None)
    )


def make_examples(
    sentences: Sequence[Sentence],
    tokens: PackedTokens,
    known: Vocabularies,
    settings: Settings,
    states: Halves | None,
) -> Examples:
    count = len(tokens.heads)
    flags = [np.empty((count, 0), np.bool_)]
    if settings.pos_flags:
        flags.append(pos_flags(tokens))
    if settings.name_lists:
        flags += [listed(tokens, known.aspect_terms), listed(tokens, known.aspect_words)]
    if settings.lexicon is not None:
        flags.append(listed(tokens, known.lexicon))
    relations = known.relations.rows(tokens.attribute("relation")).astype(np.int64) + 1
    return Examples(
        sentences,
        tokens.offsets,
        Forest(tokens.heads, relations, tokens.heights, tokens.depths),
        known.hidden_features.rows(feature_keys(tokens, settings.hidden_features)),
        known.tag_features.rows(feature_keys(tokens, settings.tag_features)),
        known.word_rows(tokens).reshape(count, 1),
        np.column_stack(flags).astype(np.float32),
        states,
        np.arange(count),
    )


def allowed_masks(sentences: Sequence[Sentence], labels: Sequence[Label]) -> Masks:
    """Return the tags that each token's labels leave possible. Other labels' spans become `O`."""
    possible = mask_of(labels)
    packed = bytearray()
    for sentence in sentences:
        if sentence.labels.covers:
            packed += bytes(allowed_tags(sentence.tokens, sentence.labels))
        else:
            packed += bytes([possible]) * len(sentence.tokens)
    masks = np.frombuffer(packed, np.uint8) & np.uint8(possible)
    masks[masks == 0] = 1 << OUTSIDE
    return masks
