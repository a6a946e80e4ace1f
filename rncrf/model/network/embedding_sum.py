"""Sums of a table's rows, with a gradient that names only the rows that were read."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from rncrf.model.compiled import Floats, Indices, Rows, floats, kernel


def sum_rows(table: Tensor, rows: Rows) -> Tensor:
    """Return (tokens, width) from `rows` as (tokens, slots). A row of -1 adds nothing."""
    if table.device.type != "cpu":
        chosen = torch.from_numpy(rows).to(table.device)
        found = torch.nn.functional.embedding(chosen.clamp(min=0), table)
        return (found * (chosen >= 0).unsqueeze(-1)).sum(1)
    total: Tensor = _SumRows.apply(table, rows)
    return total


def row_gradient(rows: Indices, values: Floats, shape: torch.Size) -> Tensor:
    """Return a sparse gradient from distinct rows and their values."""
    return torch.sparse_coo_tensor(
        torch.from_numpy(rows[None]), torch.from_numpy(values), shape, check_invariants=False
    )


class _SumRows(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, table: Tensor, rows: Rows) -> Tensor:
        ctx.rows, ctx.shape, ctx.sparse = rows, table.shape, table.is_leaf
        total = np.zeros((len(rows), table.shape[1]), np.float32)
        _gather(floats(table), rows, total)
        return torch.from_numpy(total)

    @staticmethod
    def backward(ctx: Any, *outer: Tensor) -> tuple[Tensor, None]:
        rows, (height, width) = ctx.rows, ctx.shape
        if ctx.sparse:
            used, rows = np.empty(rows.size, np.int64), rows.copy()
            height = _renumber(rows.reshape(-1), np.zeros(height, np.int32), used)
        values = np.zeros((height, width), np.float32)
        _scatter(floats(outer[0]), rows, values)
        if ctx.sparse:
            return row_gradient(used[:height], values, ctx.shape), None
        return torch.from_numpy(values), None


@kernel
def _gather(table: Floats, rows: Rows, total: Floats) -> None:
    for token in range(rows.shape[0]):
        for slot in range(rows.shape[1]):
            row = rows[token, slot]
            if row >= 0:
                for column in range(table.shape[1]):
                    total[token, column] += table[row, column]


@kernel
def _scatter(outer: Floats, rows: Rows, values: Floats) -> None:
    for token in range(rows.shape[0]):
        for slot in range(rows.shape[1]):
            row = rows[token, slot]
            if row >= 0:
                for column in range(outer.shape[1]):
                    values[row, column] += outer[token, column]


@kernel
def _renumber(rows: Rows, numbers: Rows, used: Indices) -> int:
    """List the distinct rows in `used`, make `rows` point into that list, and return its length."""
    count = 0
    for index in range(len(rows)):
        row = rows[index]
        if row >= 0:
            if numbers[row] == 0:
                used[count] = row
                count += 1
                numbers[row] = count
            rows[index] = numbers[row] - 1
    return count
