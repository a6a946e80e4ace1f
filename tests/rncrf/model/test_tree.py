import random

import numpy as np
import pytest
import torch

from rncrf.model.network.tree import Forest, measure_trees, propagate, propagate_in_torch

RELATIONS = 5


def random_forest(seed, size):
    """Several trees in any word order. The last relation is never used."""
    choose = random.Random(seed)
    order = choose.sample(range(size), size)
    heads = np.full(size, -1)
    for place, node in enumerate(order[1:], 1):
        if choose.random() < 0.85:
            heads[node] = choose.choice(order[max(0, place - 4) : place])
    relations = np.array([choose.randrange(RELATIONS - 1) for _ in order])
    return Forest(heads, relations, *measure_trees(heads))


def recurse(inputs, matrices, gates, forest, direction):
    heads, relations = forest.heads.tolist(), forest.relations.tolist()

    def state(node):
        if direction == "upward":
            edges = [(child, child) for child, head in enumerate(heads) if head == node]
        else:
            edges = [(heads[node], node)] if heads[node] >= 0 else []
        messages = (gates[k] * state(source) @ matrices[relations[k]] for source, k in edges)
        return torch.tanh(inputs[node] + sum(messages))

    return torch.stack([state(node) for node in range(len(heads))])


@pytest.mark.parametrize("batched", [propagate, propagate_in_torch])
@pytest.mark.parametrize("direction", ["upward", "downward"])
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("size", "width"), [(30, 6), (20, 65), (90, 65)])
def test_states_and_gradients_equal_plain_recursion(size, width, seed, direction, batched):
    """The sizes reach both ways to multiply: by BLAS, and by loops for few wide rows."""
    torch.manual_seed(seed)
    forest = random_forest(seed, size)
    weights = torch.randn(RELATIONS, width, width) / width**0.5
    leaves = [torch.randn(size, width), weights, torch.rand(size)]
    inputs, matrices, gates = (leaf.requires_grad_() for leaf in leaves)
    # A computed matrix gets a dense gradient, and a parameter a sparse one.
    matrices = matrices * 1 if seed % 2 else matrices
    outer = torch.randn(size, width)

    states = batched(inputs, matrices, getattr(forest, direction)(), gates)
    wanted = recurse(inputs.double(), matrices.double(), gates.double(), forest, direction).float()
    gradients = [g.to_dense() for g in torch.autograd.grad(states, leaves, outer, True)]

    torch.testing.assert_close(states, wanted)
    torch.testing.assert_close(
        gradients, list(torch.autograd.grad(wanted, leaves, outer)), atol=5e-5, rtol=1e-4
    )


@pytest.mark.parametrize("batched", [propagate, propagate_in_torch])
def test_without_edges_a_state_is_the_tanh_of_its_input(batched):
    inputs = torch.cat([torch.linspace(-12, 12, 4000), torch.tensor([1e30, -1e30, 0, torch.nan])])
    inputs, heads = inputs.view(-1, 4), np.full(1001, -1)
    flow = Forest(heads, np.zeros(1001, np.int64), *measure_trees(heads)).upward()
    states = batched(inputs, torch.ones(1, 4, 4), flow, torch.ones(1001))
    torch.testing.assert_close(states, inputs.tanh(), atol=1e-6, rtol=0, equal_nan=True)


def test_a_chain_deeper_than_pythons_stack_is_measured():
    heights, depths = measure_trees(np.arange(5000) - 1)
    assert depths.tolist() == list(range(5000))
    assert heights.tolist() == list(range(4999, -1, -1))
