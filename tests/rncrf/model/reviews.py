"""Tiny made-up reviews with trees and labels, and a tiny encoder that can read them."""

import json
import random
import string
from dataclasses import replace

import torch
from safetensors.torch import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from rncrf.metrics.scoring import score
from rncrf.model.settings import PRESETS
from rncrf.model.training.training import train
from rncrf.text.labels import ASPECT, BOTH, OPINION, Labels, Span
from rncrf.text.sentences import Sentence, Token

ASPECTS = ["soup", "waiter", "terrace", "wine list", "noodles", "lamb curry", "bread"]
OPINIONS = ["lovely", "bland", "rude", "well done", "cramped", "superb"]
OTHERS = ["cousin", "train", "umbrella", "neighbour"]

OFFLINE = replace(
    PRESETS["offline"], epochs=4, minimum_steps=30, learning_rate=0.01, fewest_texts=1
)


def review(subject, predicate, subject_label=ASPECT, predicate_label=OPINION):
    text = f"The {subject} was {predicate} ."
    nouns, adjectives = subject.split(), predicate.split()
    noun, verb = len(nouns), len(nouns) + 1
    rows = [
        ("DET", noun, "det"),
        *[("NOUN", noun, "compound")] * (len(nouns) - 1),
        ("NOUN", verb, "nsubj"),
        ("AUX", -1, "root"),
        *[("ADV", verb + len(adjectives), "advmod")] * (len(adjectives) - 1),
        ("ADJ", verb, "acomp"),
        ("PUNCT", verb, "punct"),
    ]
    tokens = tuple(Token(*t[:2], *row) for t, row in zip(plain(text).tokens, rows, strict=True))
    spans = (
        Span(4, 4 + len(subject), subject_label),
        Span(len(text) - 2 - len(predicate), len(text) - 2, predicate_label),
    )
    return Sentence(text, tokens=tokens, labels=Labels(tuple(s for s in spans if s.label), BOTH))


def plain(text):
    """Split at spaces, with no tree and no labels."""
    tokens, start = [], 0
    for word in text.split(" "):
        if word:
            tokens.append(Token(start, start + len(word)))
        start += len(word) + 1
    return Sentence(text, tokens=tuple(tokens))


def reviews(count, seed=0):
    choose = random.Random(seed).choice
    return [
        review(choose(ASPECTS), choose(OPINIONS))
        if index % 4
        else review(choose(OTHERS), choose(["here", "outside"]), None, None)
        for index in range(count)
    ]


def fit(sentences, settings=OFFLINE, **options):
    return train(sentences, settings, **{"parser": "none", **options})


def f1(model, sentences):
    scores = score([sentence.labels for sentence in sentences], model.predict(sentences))
    return {label: each.f1 for label, each in scores.items()}


def terms(sentence, spans):
    return [(sentence.text[span.start : span.end], span.label) for span in spans]


def write_tiny_bert(folder, seed=0, layers=2):
    """Write a random BERT with 40 positions. Its second layer has a dead dimension."""
    words = " ".join([*ASPECTS, *OTHERS, "the was did not well done"]).split()
    letters = [*string.ascii_lowercase, *("##" + letter for letter in string.ascii_lowercase)]
    pieces = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", *".'[]?", *words, *letters])
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.add_special_tokens(["[PAD]", "[UNK]", "[CLS]", "[SEP]"])
    folder.mkdir(parents=True)
    tokenizer.save(str(folder / "tokenizer.json"))

    config = {
        "model_type": "bert",
        "vocab_size": len(vocabulary),
        "hidden_size": 16,
        "intermediate_size": 24,
        "num_hidden_layers": layers,
        "num_attention_heads": 2,
        "max_position_embeddings": 40,
        "hidden_act": "gelu",
        "layer_norm_eps": 1e-12,
    }
    (folder / "config.json").write_text(json.dumps(config))
    generator = torch.Generator().manual_seed(seed)
    weights = {
        f"embeddings.{name}_embeddings.weight": torch.randn(rows, 16, generator=generator)
        for name, rows in [("word", len(vocabulary)), ("position", 40), ("token_type", 2)]
    }
    shapes = {"embeddings.LayerNorm": (16,)}
    for stem in map("encoder.layer.{}".format, range(layers)):
        for part in "self.query", "self.key", "self.value", "output.dense":
            shapes[f"{stem}.attention.{part}"] = (16, 16)
        shapes[f"{stem}.intermediate.dense"] = (24, 16)
        shapes[f"{stem}.output.dense"] = (16, 24)
        shapes[f"{stem}.attention.output.LayerNorm"] = shapes[f"{stem}.output.LayerNorm"] = (16,)
    for name, shape in shapes.items():
        weights[f"{name}.weight"] = 0.2 * torch.randn(shape, generator=generator) + (
            len(shape) == 1
        )
        weights[f"{name}.bias"] = 0.2 * torch.randn(shape[0], generator=generator)
    weights["encoder.layer.1.output.LayerNorm.weight"][5] = 0
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    return folder
