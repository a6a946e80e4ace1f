"""Recursion over a batch of dependency trees, one level at a time.

    state[n] = tanh(inputs[n] + sum of gate[e] * state[source[e]] @ matrices[relation[e]])

over the edges `e` into `n`. Edges run from dependents to heads, or the other way. Those that leave
one level by one relation share a matrix product.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rncrf.model.compiled import Floats, Indices, floats, kernel
from rncrf.model.network.embedding_sum import row_gradient


@dataclass(frozen=True, slots=True)
class Forest:
    """The trees of packed tokens. A root's head is -1."""

    heads: Indices
    relations: Indices
    heights: Indices
    depths: Indices

    def upward(self) -> "Flow":
        dependents = np.flatnonzero(self.heads >= 0)
        return self._flow(self.heights, dependents, self.heads[dependents], dependents)

    def downward(self) -> "Flow":
        dependents = np.flatnonzero(self.heads >= 0)
        return self._flow(self.depths, self.heads[dependents], dependents, dependents)

    def _flow(
        self, levels: Indices, sources: Indices, targets: Indices, dependents: Indices
    ) -> "Flow":
        relations = self.relations[dependents]
        order = np.argsort(levels[sources] << 32 | relations)
        return Flow(levels, sources[order], targets[order], relations[order], dependents[order])


@dataclass(frozen=True, slots=True)
class Flow:
    """Each token's level, and the edges in order of their source's level and then relation."""

    levels: Indices
    sources: Indices
    targets: Indices
    relations: Indices
    dependents: Indices


def measure_trees(heads: Indices) -> tuple[Indices, Indices]:
    """Return each token's height and depth. A token on a cycle has the depth -1."""
    heights, depths, waiting, order = np.zeros((4, len(heads)), np.int64)
    _measure(heads, heights, depths, waiting, order)
    return heights, depths


def propagate(inputs: Tensor, matrices: Tensor, flow: Flow, gates: Tensor | None = None) -> Tensor:
    """Return the states as (tokens, d). `gates[k]` scales the edge between `k` and its head."""
    if gates is None:
        gates = inputs.new_ones(len(inputs))
    if inputs.device.type != "cpu":
        return propagate_in_torch(inputs, matrices, flow, gates)
    states: Tensor = _Propagate.apply(inputs, matrices, gates, flow)
    return states


def propagate_in_torch(inputs: Tensor, matrices: Tensor, flow: Flow, gates: Tensor) -> Tensor:
    """Do the same on any device, with autograd and one batched product a level."""
    edges = np.stack([flow.sources, flow.targets, flow.relations, flow.dependents])
    sizes = np.bincount(flow.levels[flow.sources]).tolist()
    totals = inputs
    for level in torch.from_numpy(edges).to(inputs.device).split(sizes or [0], dim=1):
        sources, targets, relations, dependents = level
        sent = totals.index_select(0, sources).tanh() * gates.index_select(0, dependents)[:, None]
        messages = torch.bmm(sent[:, None], matrices.index_select(0, relations))
        totals = totals.index_add(0, targets, messages[:, 0])
    return totals.tanh()


class _Propagate(torch.autograd.Function):
    """Backpropagation through structure."""

    @staticmethod
    def forward(ctx: Any, inputs: Tensor, matrices: Tensor, gates: Tensor, flow: Flow) -> Tensor:
        states = floats(inputs).copy()
        nodes = np.argsort(flow.levels)
        edges = (flow.sources, flow.targets, flow.relations)
        strengths = floats(gates)[flow.dependents]
        buffers = np.empty((2, *states.shape), np.float32)
        _forward(states, floats(matrices), strengths, nodes, flow.levels, *edges, *buffers)
        ctx.flow, ctx.nodes, ctx.strengths, ctx.sparse = flow, nodes, strengths, matrices.is_leaf
        result = torch.from_numpy(states)
        ctx.save_for_backward(result, matrices)
        return result

    @staticmethod
    def backward(ctx: Any, *outer: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        flow, strengths = ctx.flow, ctx.strengths
        states, matrices = map(floats, ctx.saved_tensors)
        edges = (flow.sources, flow.targets, flow.relations)
        buffers = np.empty((2, *states.shape), np.float32)
        errors, by_edge = floats(outer[0]).copy(), np.empty_like(strengths)
        _backward(
            errors, by_edge, states, matrices, strengths, ctx.nodes, flow.levels, *edges, *buffers
        )
        by_gate = np.zeros(len(states), np.float32)
        by_gate[flow.dependents] = by_edge

        counts = np.bincount(flow.relations, minlength=len(matrices))
        used = np.flatnonzero(counts) if ctx.sparse else np.arange(len(matrices))
        order = np.argsort(flow.relations)
        values = np.empty((len(used), *matrices.shape[1:]), np.float32)
        sent = states[flow.sources[order]] * strengths[order, None]
        _multiply_groups(sent, errors[flow.targets[order]], counts[used], values)
        by_matrix = (
            row_gradient(used, values, torch.Size(matrices.shape))
            if ctx.sparse
            else torch.from_numpy(values)
        )
        return torch.from_numpy(errors), by_matrix, torch.from_numpy(by_gate), None


@kernel
def _measure(
    heads: Indices, heights: Indices, depths: Indices, waiting: Indices, order: Indices
) -> None:
    for token in range(len(heads)):
        depths[token] = -1
        if heads[token] >= 0:
            waiting[heads[token]] += 1
    count = 0
    for token in range(len(heads)):
        if waiting[token] == 0:
            order[count] = token
            count += 1
    done = 0
    while done < count:
        token = order[done]
        done += 1
        head = heads[token]
        if head >= 0:
            heights[head] = max(heights[head], heights[token] + 1)
            waiting[head] -= 1
            if waiting[head] == 0:
                order[count] = head
                count += 1
    for index in range(count - 1, -1, -1):
        token = order[index]
        depths[token] = 0 if heads[token] < 0 else depths[heads[token]] + 1


@kernel
def _tanh(value: np.float32) -> np.float32:
    """Lambert's continued fraction, cut where it is within 1e-6. Unlike libm's, it vectorises."""
    limit = np.float32(7.5)
    x = limit if value > limit else -limit if value < -limit else value
    square = x * x
    above, below = np.float32(25), np.float32(1)
    for odd in (23, 21, 19, 17, 15, 13, 11, 9, 7, 5, 3, 1):
        above, below = np.float32(odd) * above + square * below, above
    return x * below / above


@kernel
def _forward(
    states: Floats,
    matrices: Floats,
    strengths: Floats,
    nodes: Indices,
    levels: Indices,
    sources: Indices,
    targets: Indices,
    relations: Indices,
    sent: Floats,
    received: Floats,
) -> None:
    """Turn `states` from inputs into states. `nodes` is in order of level."""
    width = states.shape[1]
    node = edge = 0
    while node < len(nodes):
        level = levels[nodes[node]]
        while node < len(nodes) and levels[nodes[node]] == level:
            token = nodes[node]
            for column in range(width):
                states[token, column] = _tanh(states[token, column])
            node += 1
        while edge < len(sources) and levels[sources[edge]] == level:
            first, relation = edge, relations[edge]
            while (
                edge < len(sources)
                and levels[sources[edge]] == level
                and relations[edge] == relation
            ):
                source, row = sources[edge], edge - first
                for column in range(width):
                    sent[row, column] = states[source, column]
                edge += 1
            _multiply(sent[: edge - first], matrices[relation], received[: edge - first])
            for row in range(edge - first):
                target, strength = targets[first + row], strengths[first + row]
                for column in range(width):
                    states[target, column] += strength * received[row, column]


@kernel
def _backward(
    errors: Floats,
    by_edge: Floats,
    states: Floats,
    matrices: Floats,
    strengths: Floats,
    nodes: Indices,
    levels: Indices,
    sources: Indices,
    targets: Indices,
    relations: Indices,
    sent: Floats,
    received: Floats,
) -> None:
    """Turn `errors` from the gradient by state into the gradient by input, and fill `by_edge`."""
    width = states.shape[1]
    node, edge = len(nodes) - 1, len(sources) - 1
    while node >= 0:
        level = levels[nodes[node]]
        while edge >= 0 and levels[sources[edge]] == level:
            last, relation = edge, relations[edge]
            while edge >= 0 and levels[sources[edge]] == level and relations[edge] == relation:
                target, row = targets[edge], last - edge
                for column in range(width):
                    sent[row, column] = errors[target, column]
                edge -= 1
            _multiply_transposed(sent[: last - edge], matrices[relation], received[: last - edge])
            for row in range(last - edge):
                source, strength = sources[last - row], strengths[last - row]
                product = np.float32(0)
                for column in range(width):
                    product += received[row, column] * states[source, column]
                    errors[source, column] += strength * received[row, column]
                by_edge[last - row] = product
        while node >= 0 and levels[nodes[node]] == level:
            token = nodes[node]
            for column in range(width):
                state = states[token, column]
                errors[token, column] *= np.float32(1) - state * state
            node -= 1


@kernel
def _suits_blas(rows: int, width: int) -> bool:
    """BLAS first repacks a matrix. If that is wide, a plain loop over a few rows is faster."""
    return rows >= 8 or width < 64


@kernel
def _multiply(rows: Floats, matrix: Floats, product: Floats) -> None:
    """Set `product` to `rows @ matrix`."""
    if _suits_blas(len(rows), len(matrix)):
        np.dot(rows, matrix, product)
        return
    product.fill(0)
    for line in range(len(matrix)):
        for row in range(len(rows)):
            factor = rows[row, line]
            for column in range(matrix.shape[1]):
                product[row, column] += factor * matrix[line, column]


@kernel
def _multiply_transposed(rows: Floats, matrix: Floats, product: Floats) -> None:
    """Set `product` to `rows @ matrix.T`."""
    if _suits_blas(len(rows), len(matrix)):
        np.dot(rows, matrix.T, product)
        return
    for line in range(len(matrix)):
        for row in range(len(rows)):
            total = np.float32(0)
            for column in range(matrix.shape[1]):
                total += rows[row, column] * matrix[line, column]
            product[row, line] = total


@kernel
def _multiply_groups(left: Floats, right: Floats, sizes: Indices, products: Floats) -> None:
    """Set `products[g]` to `left.T @ right` over each consecutive group of rows."""
    end = 0
    for group in range(len(sizes)):
        first, end = end, end + sizes[group]
        if end > first and _suits_blas(end - first, left.shape[1]):
            np.dot(left[first:end].T, right[first:end], products[group])
            continue
        for line in range(products.shape[1]):
            for column in range(products.shape[2]):
                products[group, line, column] = 0
            for row in range(first, end):
                factor = left[row, line]
                for column in range(products.shape[2]):
                    products[group, line, column] += factor * right[row, column]
