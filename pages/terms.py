"""Every term with its count, and where the same words were and were not labelled."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Final

import streamlit as st

from annotation.labelling.versions import OUTCOMES
from annotation.projects.catalogue import status
from annotation.quality import terms
from annotation.quality.term_decisions import decide_all, undo
from annotation.quality.terms import Occurrence, Standing, Term
from annotation.wording import counted
from db.records import Person, Project
from pages.shell import screens, session
from pages.widgets import marked_text
from pages.widgets.text import message, plain
from rncrf.errors import RncrfError
from rncrf.text.labels import LABELS, POLARITIES, Label
from rncrf.text.sentences import folded

PAGE: Final = 8
READ_AT_FIRST: Final = 5000
"""More labelled sentences than this are read only on request, as the page would be slow."""
_SECTIONS: Final[dict[Standing, tuple[str, str]]] = {
    "unlabelled": ("Not labelled", "Mark"),
    "labelled": ("Labelled", "Unmark"),
    "in another span": ("Overlapping another span", "Replace"),
    "disputed": ("In dispute", ""),
}
_DONE: Final = {"Mark": "Marked", "Unmark": "Unmarked", "Replace": "Marked"}


def show() -> None:
    st.title("Terms", anchor=False)
    project, person = session.project(), session.person()
    listing, detail = st.columns([1, 2], gap="medium")
    with listing:
        label = st.segmented_control(
            "Label",
            LABELS,
            default=LABELS[0],
            required=True,
            width="stretch",
            format_func=lambda name: f"{name.capitalize()}s",
            label_visibility="collapsed",
        )
        latest = _ask_how_many(project, label)
        found = _terms(project, person, label, latest)
        scope = f"{project.id}-{label}"
        # The last term stays on show once it is unmarked, so that this can be undone.
        words = _choose(found, scope) if found else st.session_state.get(f"term-{scope}")
    with detail:
        if words:
            _show_concordance(project, person, label, words, latest)
        else:
            st.info(f"No {label.lower()} has been labelled yet.")
            screens.link("label", "Label some sentences")


def _ask_how_many(project: Project, label: Label) -> int | None:
    labelled = status(session.workspace(), project.id).total.labelled[label]
    if labelled <= READ_AT_FIRST or st.toggle(f"Read all {labelled:,} labelled sentences"):
        return None
    st.caption(f"The counts are from the last {READ_AT_FIRST:,} imported.")
    return READ_AT_FIRST


def _terms(project: Project, person: Person, label: Label, latest: int | None) -> list[Term]:
    """Count again only when something has changed, not for each term that is looked at."""
    revisions = (project.label_revision, project.parse_revision, project.last_parsed)
    state = (project.id, label, latest, revisions)
    counted_at, found = st.session_state.get("counted-terms", (None, []))
    if counted_at != state:
        found = terms.list_terms(session.workspace(), project.id, person, label, latest)
        st.session_state["counted-terms"] = state, found
    return list(found)


def _choose(found: Sequence[Term], scope: str) -> str:
    """List the terms, and return the words to look up."""
    chosen = f"term-{scope}"
    wanted = st.text_input(
        "Find",
        placeholder="Find a term, or any words",
        icon=":material/search:",
        label_visibility="collapsed",
        on_change=st.session_state.pop,
        args=(chosen, None),
    )
    words = folded(wanted)
    shown = [term for term in found if words in term.text]

    # A table keeps its selected cell and ignores a click on it, so new rows get a new table.
    table = f"terms-{scope}-{hash((words, *(term.text for term in shown)))}"

    def remember() -> None:
        # By its words: a fix can change the counts, and so the order of the rows.
        for row, _ in st.session_state[table]["selection"]["cells"]:
            st.session_state[chosen] = shown[row].text

    st.dataframe(
        {
            "Term": [term.text for term in shown],
            "Labelled": [term.labelled for term in shown],
            "Missed": [term.unlabelled for term in shown],
        },
        column_config={
            "Missed": st.column_config.NumberColumn(
                help="How often the same words were left unlabelled"
            )
        },
        hide_index=True,
        height=min(35 * len(shown) + 38, 528),
        on_select=remember,
        selection_mode="single-cell",
        key=table,
    )
    spans = sum(term.labelled for term in found)
    st.caption(f"{counted(len(found), 'term')}, {counted(spans, 'span')}")
    return str(st.session_state.setdefault(chosen, words or found[0].text))


def _show_concordance(
    project: Project, person: Person, label: Label, words: str, latest: int | None
) -> None:
    occurrences = terms.concordance(session.workspace(), project.id, person, label, words, latest)
    marked_text.add_style()
    st.subheader(plain(words), anchor=False)
    if problem := st.session_state.pop("term-problem", None):
        st.error(message(problem), icon=":material/error:")
    with st.container():
        _show_decision(project)
    if not occurrences:
        st.caption(
            f"No sentence that is labelled for {label.lower()}s has exactly these words. "
            "Choose a term from the list."
        )
    occurrences = _narrowed_by_quads(occurrences, f"{project.id}-{label}-{words}")
    for standing, (title, action) in _SECTIONS.items():
        rows = [one for one in occurrences if one.standing == standing]
        if not rows:
            continue
        with st.container(border=True, gap="xsmall", key=f"concordance-{standing}"):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f"**{title}** · {len(rows):,}", width="stretch")
                if action:
                    _offer_all(project, words, rows, action)
            limit_key = f"shown-{project.id}-{label}-{standing}-{words}"
            limit = st.session_state.get(limit_key, PAGE)
            for occurrence in rows[:limit]:
                _show_row(project, occurrence, action)
            if len(rows) > limit and st.button(
                "Show more", key=f"more-{standing}", type="tertiary"
            ):
                st.session_state[limit_key] = limit + 4 * PAGE
                st.rerun()


def _offer_all(project: Project, words: str, rows: Sequence[Occurrence], action: str) -> None:
    rows = [one for one in rows if not one.needs_editor]
    if len(rows) < 2:
        return

    def decide() -> None:
        with _problems_kept():
            decision = decide_all(session.workspace(), project.id, session.person(), rows)
            done = f'{_DONE[action]} "{words}" {counted(decision.occurrences, "time")}.'
            if decision.passed_over:
                done += f" {decision.passed_over:,} had just been changed, and stayed as they were."
            st.session_state[f"decided-{project.id}"] = done, decision

    # Other rows make another button, so that a second click decides nothing unseen.
    key = f"all-{action}-{hash(tuple((one.key, one.span) for one in rows))}"
    st.button(f"{action} all {len(rows):,}", key=key, size="small", on_click=decide)


def _show_decision(project: Project) -> None:
    remembered = f"decided-{project.id}"
    done, decision = st.session_state.get(remembered, ("", None))

    def take_back() -> None:
        with _problems_kept():
            undone = undo(session.workspace(), project.id, session.person(), decision)
            said = f"Brought back {counted(undone, 'occurrence')}."
            if kept := decision.occurrences - undone:
                said += f" {kept:,} stayed, as their sentences have been changed again."
            st.session_state[remembered] = said, None

    if done:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.success(plain(done), icon=":material/check:")
            if decision and decision.changes:
                st.button("Undo", icon=":material/undo:", on_click=take_back)


@contextmanager
def _problems_kept() -> Iterator[None]:
    """For a callback, whose message would otherwise stand above the title."""
    try:
        yield
    except RncrfError as error:
        st.session_state["term-problem"] = str(error)


def _narrowed_by_quads(occurrences: Sequence[Occurrence], scope: str) -> list[Occurrence]:
    """Count the term's polarities and categories. Choosing a rare one shows the odd ones out."""
    tally = Counter(detail for one in occurrences for detail in one.details)
    if not tally:
        return list(occurrences)
    chosen = st.pills(
        "Polarities and categories",
        sorted(tally, key=lambda detail: (detail not in POLARITIES, -tally[detail], detail)),
        format_func=lambda detail: f"{plain(detail)} · {tally[detail]:,}",
        label_visibility="collapsed",
        key=f"details-{scope}",
    )
    return [one for one in occurrences if chosen is None or chosen in one.details]


def _show_row(project: Project, occurrence: Occurrence, action: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        sentence = occurrence.sentence
        marked_text.show_in_context(sentence.text, sentence.labels.spans, occurrence.span)
        st.page_link(
            screens.page("sentences"),
            label="Open to mark" if occurrence.needs_editor else "Open",
            query_params={"sentence": str(occurrence.key)},
        )
        if occurrence.standing == "disputed":
            screens.link("adjudicate", "Adjudicate")
            return
        if occurrence.needs_editor:
            return
        st.button(
            action,
            key=f"{action}-{occurrence.key}-{occurrence.span.start}",
            width=84,
            size="small",
            on_click=_fix,
            args=(project, occurrence),
        )


def _fix(project: Project, occurrence: Occurrence) -> None:
    wanted = occurrence.standing != "labelled"
    with _problems_kept():
        outcome = terms.set_labelled(
            session.workspace(),
            project.id,
            session.person(),
            occurrence.key,
            occurrence.span,
            wanted,
            occurrence.seen,
        )
        if outcome in ("excluded", "outdated"):
            st.session_state["term-problem"] = OUTCOMES[outcome]
