from dataclasses import replace

import numpy as np
import pytest
import torch

from rncrf.model.features.examples import Vocabularies, make_examples
from rncrf.model.features.tokens import pack_tokens
from rncrf.model.network.dropout import Dropout
from rncrf.model.network.embedding_sum import sum_rows
from rncrf.model.network.network import Network
from rncrf.model.settings import PRESETS
from rncrf.model.training.optimisers import CompiledOptimiser, Rule, TorchOptimiser
from tests.rncrf.model.reviews import reviews

PAPER = replace(PRESETS["paper"], dimension=8)


def build(settings, sentences):
    tokens = pack_tokens(sentences)
    known = Vocabularies().grown(sentences, tokens, settings)
    network = Network(settings, known, settings.dimension, 0)
    return network, make_examples(sentences, tokens, known, settings, None)


def test_the_paper_preset_scores_by_equations_1_and_3():
    torch.manual_seed(0)
    sentences = reviews(4)
    network, examples = build(PAPER, sentences)
    for parameter in network.parameters():
        parameter.data.normal_(std=0.4)
    tree, decoder = network.composer, network.decoder

    def state(tokens, first, node):
        vector = network.inputs.vectors[examples.words[first + node, 0]]
        total = vector @ tree.word_matrix + tree.bias
        for child, token in enumerate(tokens):
            if token.head == node:
                matrix = tree.relation_matrices[examples.forest.relations[first + child]]
                total = total + state(tokens, first, child) @ matrix
        return total.tanh()

    wanted = []
    for sentence in sentences:
        states = [state(sentence.tokens, len(wanted), k) for k in range(len(sentence.tokens))]
        blocks = dict(zip(range(-2, 3), decoder.weights.split(5), strict=True))
        for k in range(len(states)):
            near = [t for t in blocks if 0 <= k + t < len(states)]
            wanted.append(decoder.bias + sum(blocks[t] @ states[k + t] for t in near))
    wanted, emissions = torch.stack(wanted), network(examples)
    learnt = [*network.inputs.parameters(), *tree.parameters(), decoder.weights]
    outer = torch.randn_like(wanted)

    torch.testing.assert_close(emissions, wanted)
    torch.testing.assert_close(
        [gradient.to_dense() for gradient in torch.autograd.grad(emissions, learnt, outer)],
        list(torch.autograd.grad(wanted, learnt, outer)),
        atol=1e-4,
        rtol=1e-4,
    )


def test_the_paper_preset_starts_as_algorithm_1_says():
    network, _ = build(PRESETS["paper"], reviews(4))
    bound = 6**0.5 / (2 * 300 + 1) ** 0.5
    for matrix in network.composer.word_matrix, *network.composer.relation_matrices[1:]:
        assert matrix.shape == (300, 300)
        assert 0.999 * bound < matrix.abs().max() <= bound * 1.000001
    assert not any(part.any() for part in [network.composer.bias, *network.decoder.parameters()])


@pytest.mark.parametrize("composer", ["tree", "two-way tree", "lstm", "none"])
def test_a_sentence_scores_the_same_in_any_batch(composer):
    torch.manual_seed(0)
    network, examples = build(replace(PAPER, composer=composer), reviews(6))
    for parameter in network.parameters():
        parameter.data.normal_(std=0.4)
    order = np.array([4, 1, 5, 1])
    alone = torch.cat([network(examples.batch(order[i : i + 1])) for i in range(len(order))])
    torch.testing.assert_close(network(examples.batch(order)), alone)


@pytest.mark.parametrize(
    "rule", [Rule("sgd", 0.1), Rule("adagrad", 0.1, 0, 0.3), Rule("adam", 0.1, 0.2)]
)
def test_the_compiled_optimisers_take_the_steps_that_torch_takes(rule):
    torch.manual_seed(0)
    ours = torch.randn(7, 3, requires_grad=True)
    theirs = ours.detach().clone().requires_grad_()
    compiled, peer = CompiledOptimiser([ours], rule), TorchOptimiser([theirs], rule)
    for step in range(6):
        rows = torch.randint(-1, 7, (4, 2))
        outer = torch.randn(4, 3)
        (gradient,) = torch.autograd.grad(sum_rows(ours, rows.int().numpy()), ours, outer)
        summed = (theirs[rows] * (rows >= 0)[..., None]).sum(1)
        compiled.step([gradient.to_dense() if rule.method == "adam" else gradient], 1 / (step + 1))
        peer.step(torch.autograd.grad(summed, theirs, outer), 1 / (step + 1))
    torch.testing.assert_close(ours, theirs)


def test_dropout_drops_its_share_and_keeps_the_mean():
    dropped = Dropout(np.random.default_rng(0)).values(torch.ones(2000, 50), 0.3)
    assert (dropped == 0).float().mean(0).numpy() == pytest.approx(0.3, abs=0.05)
    assert dropped.mean().item() == pytest.approx(1, abs=0.02)
