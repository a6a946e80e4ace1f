from itertools import pairwise, product

import numpy as np
import pytest
import torch
from torchcrf import CRF

from rncrf.model.network.crf import Taggings, crf_loss, invalid_transitions, mask_of
from rncrf.text.labels import ASPECT, LABELS
from rncrf.text.sentences import Token
from rncrf.text.tags import BEGIN, TAGS, tags_to_spans

LENGTHS = [1, 4, 0, 2, 3]
OFFSETS = np.cumsum([0, *LENGTHS])
EVERY_TAG = mask_of(LABELS)


def problem(seed, constrained=True):
    """Return emissions, transitions, and masks that leave at least one valid tagging."""
    generator = torch.Generator().manual_seed(seed)
    emissions = 2 * torch.randn(sum(LENGTHS), 5, generator=generator)
    transitions = torch.randn(6, 5, generator=generator)
    random = np.random.default_rng(seed)
    masks = random.integers(32, size=sum(LENGTHS)) | 1 << random.choice([0, 1, 3], sum(LENGTHS))
    penalties = invalid_transitions() if constrained else 0
    return emissions, transitions + penalties, masks.astype(np.uint8)


def enumerate_taggings(emissions, transitions, masks):
    """Return every tagging that the masks allow, and its score in double precision."""
    paths = list(product(*([t for t in range(5) if mask >> t & 1] for mask in masks)))
    tags = torch.tensor(paths, dtype=torch.int64).reshape(len(paths), len(masks))
    previous = torch.cat([torch.full((len(paths), 1), 5), tags], 1)[:, :-1]
    steps = (
        emissions.double()[torch.arange(len(masks)), tags] + transitions.double()[previous, tags]
    )
    return paths, steps.sum(1)


@pytest.mark.parametrize("constrained", [True, False])
@pytest.mark.parametrize("seed", range(8))
def test_the_distribution_equals_that_of_every_tagging_listed(seed, constrained):
    emissions, transitions, masks = problem(seed, constrained)
    taggings = Taggings(emissions.numpy(), transitions.numpy(), masks, OFFSETS)
    tags, log_probabilities = taggings.best()
    places, confidences = taggings.spans(tags)

    wanted_places, wanted_confidences = [], []
    for sentence, (first, end) in enumerate(pairwise(OFFSETS)):
        paths, scores = enumerate_taggings(emissions[first:end], transitions, masks[first:end])
        chances = scores.softmax(0).numpy()
        marginals = np.zeros((end - first, 5))
        for path, chance in zip(paths, chances, strict=True):
            marginals[range(end - first), list(path)] += chance
        best = paths[chances.argmax()]
        log_partition = scores.logsumexp(0).item()
        assert taggings.log_partitions[sentence] == pytest.approx(log_partition, abs=1e-5)
        assert taggings.marginals()[first:end] == pytest.approx(marginals, abs=1e-6)
        assert tuple(tags[first:end]) == best
        assert log_probabilities[sentence] == pytest.approx(np.log(chances.max()), abs=1e-5)

        tokens = [Token(index, index + 1) for index in range(first, end)]
        for span in tags_to_spans(tokens, best):
            wanted_places.append([sentence, span.start, span.end - 1, BEGIN[span.label]])
            wanted_confidences.append(
                chances[[span in tags_to_spans(tokens, p) for p in paths]].sum()
            )
    assert places.tolist() == wanted_places
    assert confidences == pytest.approx(wanted_confidences, abs=1e-6)


@pytest.mark.parametrize("margin", [0.0, 1.5])
@pytest.mark.parametrize("seed", range(4))
def test_the_loss_of_partial_labels_and_its_gradients_equal_enumeration(seed, margin):
    emissions, transitions, masks = problem(seed)
    inputs = [emissions.requires_grad_(), transitions.requires_grad_()]
    raised = emissions + margin * torch.tensor([[not mask & 1, 0, 0, 0, 0] for mask in masks])
    wanted = sum(
        enumerate_taggings(raised[a:b], transitions, [EVERY_TAG] * (b - a))[1].logsumexp(0)
        - enumerate_taggings(emissions[a:b], transitions, masks[a:b])[1].logsumexp(0)
        for a, b in pairwise(OFFSETS)
    )
    loss = crf_loss(emissions, transitions, masks, OFFSETS, EVERY_TAG, margin)

    assert loss.item() == pytest.approx(wanted.item(), abs=1e-4)
    torch.testing.assert_close(
        torch.autograd.grad(3 * loss, inputs), torch.autograd.grad(3 * wanted, inputs)
    )


def test_a_long_sentence_agrees_with_pytorch_crf():
    torch.manual_seed(0)
    peer = CRF(5).double()
    peer.end_transitions.data.zero_()
    peer.transitions.data.normal_()
    emissions = (20 * torch.randn(400, 5)).requires_grad_()
    transitions = torch.cat([peer.transitions, peer.start_transitions[None]]).float()
    gold = torch.randint(5, (400,))
    masks, offsets = (1 << gold.numpy()).astype(np.uint8), np.array([0, 400])

    loss = crf_loss(emissions, transitions, masks, offsets, EVERY_TAG)
    wanted = -peer(emissions.double()[:, None], gold[:, None])
    inputs = [emissions, peer.transitions, peer.start_transitions]
    free = np.full(400, EVERY_TAG, np.uint8)
    taggings = Taggings(emissions.detach().numpy(), transitions.detach().numpy(), free, offsets)

    assert loss.item() == pytest.approx(wanted.item(), rel=1e-6)
    torch.testing.assert_close(
        torch.autograd.grad(loss, inputs), torch.autograd.grad(wanted, inputs), atol=1e-4, rtol=1e-4
    )
    assert taggings.best()[0].tolist() == peer.decode(emissions.double()[:, None])[0]


def test_only_an_inside_tag_that_continues_nothing_is_forbidden():
    for (row, before), (column, tag) in product(enumerate([*TAGS, "start"]), enumerate(TAGS)):
        forbidden = tag.startswith("I-") and before[2:] != tag[2:]
        assert invalid_transitions()[row, column] == (-torch.inf if forbidden else 0)


def test_a_label_that_the_scores_rule_out_still_has_finite_marginals():
    emissions = np.array([[3000, 0, 0, 0, 0], [3000, 0, 0, 0, 0]], np.float32)
    masks = np.array([mask_of([ASPECT]), 1 << TAGS.index("I-ASPECT")], np.uint8)
    taggings = Taggings(emissions, invalid_transitions().numpy(), masks, np.array([0, 2]))
    assert taggings.marginals() == pytest.approx(np.eye(5)[[1, 2]])
