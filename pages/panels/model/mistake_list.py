"""The test sentences that the model gets wrong, and how."""

from collections.abc import Callable, Iterator
from typing import Final

import streamlit as st

from annotation.learning import mistakes
from annotation.learning.mistakes import Differences, Mistake
from annotation.projects.catalogue import Status
from annotation.wording import counted
from pages.shell import screens, session
from pages.widgets import marked_text
from pages.widgets.job_status import show_job
from pages.widgets.text import plain
from rncrf.text.labels import Extent, Quad, Span

AT_FIRST, MORE = 5, 20
_KINDS: Final[dict[str, Callable[[Differences], object]]] = {
    "Missed a term": lambda found: found.missed,
    "Marked too much": lambda found: found.added,
    "Other edges or label": lambda found: found.moved,
    "Wrong row": lambda found: found.missed_quads or found.added_quads,
}


def show_mistakes(state: Status) -> None:
    workspace, actor = session.workspace(), session.actor()
    job = mistakes.search_for(workspace, actor, state)
    if job is None:
        st.caption("The test sentences that it gets wrong appear here, once some are labelled.")
        return
    show_job(workspace, actor, job)
    if job.state != "done":
        return
    found = mistakes.found_by(workspace, actor, job)
    version, tested = job.result["version"], counted(job.result["tested"], "test sentence")
    kinds = {kind: [one for one in found if has(one.differences)] for kind, has in _KINDS.items()}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"Version {version} is wrong in **{len(found):,}** of {tested}.")
        kind = st.pills(
            "Kind of mistake",
            [kind for kind in kinds if kinds[kind]],
            format_func=lambda kind: f"{kind} · {len(kinds[kind]):,}",
            label_visibility="collapsed",
            key="kind-of-mistake",
        )
    listed = kinds[kind] if kind else found
    limit_key = f"mistakes-shown-{state.project.id}-{kind}"
    limit = st.session_state.get(limit_key, AT_FIRST)
    marked_text.add_style()
    with st.container(gap="xsmall"):
        for mistake in listed[:limit]:
            _show_mistake(mistake)
    if len(listed) > limit:
        more = {limit_key: limit + MORE}
        st.button("Show more", type="tertiary", on_click=st.session_state.update, args=(more,))


def _show_mistake(mistake: Mistake) -> None:
    sentence = mistake.sentence
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        with st.container(gap=None):
            marked_text.show_marked(sentence.text, sentence.labels.spans)
            st.caption(plain(" ".join(_in_words(sentence.text, mistake.differences))))
        address = {"sentence": str(mistake.key)}
        st.page_link(screens.page("sentences"), label="Open", query_params=address)


def _in_words(text: str, found: Differences) -> Iterator[str]:
    def words(extent: Extent | None) -> str:
        return f"“{text[extent[0] : extent[1]]}”" if extent else "implicit"

    def term(span: Span) -> str:
        return f"the {span.label.lower()} {words(span.extent)}"

    def row(quad: Quad) -> str:
        parts = (words(quad.aspect), words(quad.opinion), quad.category, quad.polarity)
        return " · ".join(filter(None, parts))

    yield from (f"It missed {term(span)}." for span in found.missed)
    yield from (f"It added {term(span)}." for span in found.added)
    yield from (f"It marked {term(said)} for {term(right)}." for right, said in found.moved)
    yield from (f"It missed {row(quad)}." for quad in found.missed_quads)
    yield from (f"It said {row(quad)}." for quad in found.added_quads)
