"""Training embeddings on the project's text, and looking at what they learnt."""

from collections.abc import Sequence
from pathlib import Path
from typing import Final

import streamlit as st

from annotation import embeddings, jobs
from annotation.embeddings import TermCount
from db.records import Project
from pages.panels.term_map import Dot, term_map
from pages.shell import screens, session
from pages.widgets.job_status import show_job
from pages.widgets.text import plain
from rncrf.model.vectors import WORDS_FILE
from rncrf.papers.wdemb import queries
from rncrf.papers.wdemb.embeddings import Embeddings
from rncrf.papers.wdemb.paths import Step, steps_of
from rncrf.papers.wdemb.queries import Match
from rncrf.papers.wdemb.settings import MAX_HOPS

MOST_DOTS: Final = 200
_LONGEST_QUERY: Final = 100
_ADVICE: Final = (
    "In our tests these help the `paper` preset, and `offline` while labels are few. "
    "`fast`, which has an encoder, gains little or nothing."
)


def show() -> None:
    st.title("Embeddings")
    workspace, actor, project = session.workspace(), session.actor(), session.project()
    folder = embeddings.folder_to_show(workspace, project.id, actor)
    _show_training(project, folder)
    if folder is None:
        return
    trained = embeddings.load(folder)
    terms = embeddings.term_counts(workspace, project.id, actor)
    summary = (
        f"{len(trained.vectors.words):,} words and {len(trained.paths.relations)} relations in "
        f"{trained.vectors.dimension} dimensions, from {trained.tokens:,} tokens."
    )
    st.caption(summary)
    words, paths, picture = st.tabs(["Nearest words", "Word + path", "Map of terms"])
    with words:
        _show_nearest(trained, _example(trained, terms, "ASPECT"))
    with paths:
        _show_path_query(trained, _example(trained, terms, "OPINION"))
    with picture:
        _show_map(trained, terms)


def _show_training(project: Project, folder: Path | None) -> None:
    workspace, actor = session.workspace(), session.actor()
    job = jobs.latest(workspace, project.id, embeddings.JOB_KIND)
    obstacle = embeddings.obstacle(workspace, project.id)
    own = folder == embeddings.embeddings_folder(workspace, project.id)
    if folder is None:
        st.write(
            "Learn a vector for each word and dependency path from this project's text, labelled "
            "or not. It runs in the background, and labelling and retraining carry on."
        )
    if obstacle:
        st.info(plain(obstacle), icon=":material/info:")
        screens.link("data", "Go to Data")
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button(
            "Train again" if own else "Train embeddings",
            type="secondary" if folder else "primary",
            icon=":material/play_arrow:",
            disabled=bool(obstacle or (job and job.pending)),
        ):
            embeddings.request_embedding(workspace, project.id, actor)
            st.rerun()
        if folder:
            st.download_button(
                WORDS_FILE,
                (folder / WORDS_FILE).read_bytes,
                WORDS_FILE,
                "text/plain",
                icon=":material/download:",
                help="The word vectors, in word2vec's text format",
            )
        if own:
            _show_switch(project)
    show_job(workspace, actor, job)


def _show_switch(project: Project) -> None:
    def switch() -> None:
        with session.plain_errors():
            wanted = st.session_state["use-embeddings"]
            embeddings.use_in_training(session.workspace(), project.id, session.actor(), wanted)
            st.toast(f"Retraining {'now' if wanted else 'no longer'} reads these vectors.")

    st.session_state["use-embeddings"] = embeddings.used_in_training(
        session.workspace(), project.id
    )
    st.toggle("Use in retraining", key="use-embeddings", on_change=switch, help=_ADVICE)


@st.fragment
def _show_nearest(trained: Embeddings, example: str) -> None:
    asking, answering = st.columns(2, gap="large")
    term = asking.text_input("Word", example, max_chars=_LONGEST_QUERY, key=f"near-{example}")
    asking.caption("The words that are used most like it. Several words count as their mean.")
    if term.strip():
        with answering, session.plain_errors():
            _show_matches(queries.nearest(trained, term), "Cosine", most=1.0)


@st.fragment
def _show_path_query(trained: Embeddings, example: str) -> None:
    asking, answering = st.columns(2, gap="large")
    with asking:
        term = st.text_input(
            "From the word", example, max_chars=_LONGEST_QUERY, key=f"from-{example}"
        )
        path = _choose_path(trained)
        st.caption(
            "↑ goes up to a word's head, and ↓ down to a dependent. *delicious* + ↑amod finds "
            "things that are delicious, and *pizza* + ↓amod what pizza is called."
        )
    if term.strip():
        with answering, session.plain_errors():
            matches = queries.follow(trained, term, path)
            _show_matches(matches, "Fit", most=max(matches[0].score, 1.0))


def _choose_path(trained: Embeddings) -> tuple[Step, ...]:
    steps = {str(step): step for step in steps_of(sorted(trained.paths.relations))}
    usual = list(steps).index("↑amod") if "↑amod" in steps else 0
    chosen = [
        column.selectbox(f"Step {hop + 1}", steps, None if hop else usual, placeholder="None")
        for hop, column in enumerate(st.columns(MAX_HOPS))
    ]
    return tuple(steps[name] for name in chosen if name)


def _show_matches(matches: Sequence[Match], measure: str, most: float) -> None:
    bars = st.column_config.ProgressColumn(format="%.2f", min_value=0.0, max_value=most)
    st.dataframe(
        {"Word": [match.word for match in matches], measure: [match.score for match in matches]},
        column_config={measure: bars},
        hide_index=True,
    )


@st.fragment
def _show_map(trained: Embeddings, terms: Sequence[TermCount]) -> None:
    dots = [Dot(term.text, term.label.capitalize(), term.count) for term in terms]
    if dots:
        kinds = {"Both": ("Aspect", "Opinion"), "Aspects": ("Aspect",), "Opinions": ("Opinion",)}
        shown = st.segmented_control(
            "Terms", kinds, default="Both", required=True, label_visibility="collapsed"
        )
        dots = [dot for dot in dots if dot.kind in kinds[shown]]
    else:
        st.caption("Nothing is labelled yet, so these are the commonest longer words.")
        dots = [Dot(word, "Word", 0) for word in _longer_words(trained)]
    dots = [dot for dot in dots if queries.has_vector(trained, dot.term)][:MOST_DOTS]
    if len(dots) < 3:
        st.info("A map needs three such terms that are common enough to have a vector.")
        return
    st.altair_chart(term_map(dots, queries.lay_out(trained, [dot.term for dot in dots])))
    st.caption(
        f"The {len(dots)} commonest that have a vector, on their two principal components. "
        "Scroll to zoom, and point at a dot for its name."
    )


def _example(trained: Embeddings, terms: Sequence[TermCount], label: str) -> str:
    """Return the commonest such term, so that the screen opens on an answer."""
    usual = "food" if label == "ASPECT" else "great"
    candidates = [*(term.text for term in terms if term.label == label), usual]
    known = (text for text in candidates if text in trained.vectors.rows)
    return next(known, trained.vectors.words[0])


def _longer_words(trained: Embeddings) -> list[str]:
    return [word for word in trained.vectors.words if len(word) > 4][:MOST_DOTS]
