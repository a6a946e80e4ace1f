"""Filtering by the columns of a project's files. The address holds the choices."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from typing import Any, Final

import numpy as np
import orjson
import streamlit as st

from annotation.summary.columns import RANGE, Column, Columns, Filters
from annotation.summary.dates import ORDERS
from pages.shell.address import go
from pages.widgets.text import plain
from rncrf.errors import RncrfError

WHERE, DATES = "where", "dates"
LISTED_VALUES: Final = 500
COLUMNS_AT_ONCE: Final = 6


def ask_filters(columns: Columns, *outdated: str) -> Filters:
    """Draw the Filter button. A change removes the `outdated` entries from the address."""
    filters = filters_in_address(columns)

    def choose(name: str, values: Sequence[str]) -> None:
        wanted = {**filters_in_address(columns).values, name: values}
        chosen = {n: v for n, v in wanted.items() if v}
        go(**{WHERE: orjson.dumps(chosen).decode() if chosen else None}, **dict.fromkeys(outdated))

    if not columns.names:
        return filters
    label = f"Filter · {len(filters.values)}" if filters.values else "Filter"
    with st.popover(label, icon=":material/filter_list:", key="filters"), st.container(width=340):
        shown = columns.names
        if len(shown) > COLUMNS_AT_ONCE:
            added = st.selectbox("Column", shown, index=None, placeholder="Choose a column")
            shown = [name for name in shown if name in filters.values or name == added]
        for name in shown:
            _ask(columns[name], filters, choose)
        cleared = dict.fromkeys((WHERE, *outdated))
        st.button("Clear", disabled=not filters.values, on_click=go, kwargs=cleared)
    return filters


def has_clear_dates(column: Column, filters: Filters, key: str) -> bool:
    """Ask whether the day or the month comes first, where the column does not show it."""
    dates = column.dates(filters.order)
    if not (dates and dates.doubt):
        return True
    st.session_state[key] = filters.order if filters.order in dates.orders else None
    st.radio(
        plain(dates.doubt),
        dates.orders,
        index=None,
        format_func=lambda order: f"The {order.removesuffix('-first')} comes first",
        horizontal=True,
        key=key,
        on_change=lambda: go(**{DATES: st.session_state[key]}),
    )
    return filters.order in dates.orders


def filters_in_address(columns: Columns) -> Filters:
    """Leave out what does not fit this project: the address may be another's."""
    order = next((one for one in ORDERS if one == st.query_params.get(DATES)), None)
    values = {}
    with suppress(ValueError, AttributeError):
        for name, wanted in orjson.loads(st.query_params.get(WHERE, "{}")).items():
            with suppress(RncrfError, TypeError):
                columns[name].matching(wanted := list(map(str, wanted)), order)
                values[name] = wanted
    return Filters({name: wanted for name, wanted in values.items() if wanted}, order)


def _ask(column: Column, filters: Filters, choose: Callable[[str, Sequence[str]], None]) -> None:
    name, key = column.name, f"filter-{column.name}"
    chosen = filters.values.get(name, [])
    if dates := column.dates(filters.order):
        if has_clear_dates(column, filters, f"order-{name}"):
            days = [day for day in dates.days if day]
            _ask_range(name, chosen, min(days), max(days), date.fromisoformat, choose)
    elif column.numbers is not None and not column.has_few_numbers:
        low, high = float(np.nanmin(column.numbers)), float(np.nanmax(column.numbers))
        _ask_range(name, chosen, low, high, lambda end: float(end.replace(",", ".")), choose)
    else:
        st.session_state[key] = chosen
        st.multiselect(
            plain(name),
            list(dict.fromkeys([*column.choices(LISTED_VALUES), *chosen])),
            format_func=lambda value: value or "(empty)",
            placeholder="Any",
            accept_new_options=len(column.values) > LISTED_VALUES,
            key=key,
            on_change=lambda: choose(name, st.session_state[key]),
        )


def _ask_range(
    name: str,
    chosen: Sequence[str],
    least: Any,
    most: Any,
    read: Callable[[str], Any],
    choose: Callable[[str, Sequence[str]], None],
) -> None:
    keys = [f"filter-{end}-{name}" for end in ("from", "to")]
    ends = chosen[0].split(RANGE) if chosen and RANGE in chosen[0] else ("", "")

    def change() -> None:
        limits = RANGE.join(
            "" if (end := st.session_state[key]) is None else str(end) for key in keys
        )
        choose(name, [] if limits == RANGE else [limits])

    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        for key, end, label, usual in zip(
            keys, ends, (f"{plain(name)}, from", "to"), (least, most), strict=True
        ):
            st.session_state[key] = value = read(end) if end else None
            if isinstance(usual, float):
                st.number_input(
                    label,
                    value=None,
                    format="%g",
                    placeholder=f"{usual:g}",
                    key=key,
                    on_change=change,
                )
            else:
                first, last = min(least, value or least), max(most, value or most)
                st.date_input(
                    label, None, first, last, key=key, on_change=change, format="YYYY-MM-DD"
                )
