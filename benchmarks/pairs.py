"""Pair F1 of link proposals on ASTE-Data-V2, given the gold spans."""

import ast
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from rncrf.formats.aste import SEPARATOR
from rncrf.formats.rows.raw import spaced
from rncrf.metrics.scoring import Score
from rncrf.metrics.significance import compare_scores
from rncrf.parsers.loading import load_parser
from rncrf.text.labels import ASPECT, BOTH, OPINION, Labels, Link, Span
from rncrf.text.pairs import propose_links
from rncrf.text.sentences import Sentence, Token
from rncrf.text.tags import tokens_under

CORPORA = ("14res", "14lap")


def read_gold(path: Path) -> list[Sentence]:
    """Keep every triplet. The importer drops those with overlapping spans."""
    sentences = []
    for line in path.read_text(encoding="utf-8").splitlines():
        words, triplets = line.split(SEPARATOR)
        text, tokens = spaced(words.split())
        links = tuple(
            Link(
                (tokens[aspect[0]].start, tokens[aspect[-1]].end),
                (tokens[opinion[0]].start, tokens[opinion[-1]].end),
            )
            for aspect, opinion, _ in ast.literal_eval(triplets)
        )
        spans = {Span(*link.aspect, ASPECT) for link in links}
        spans |= {Span(*link.opinion, OPINION) for link in links}
        sentences.append(
            Sentence(text, tokens=tokens, labels=Labels(tuple(spans), BOTH).with_links(links))
        )
    return sentences


def nearest_partner(sentence: Sentence) -> set[Link]:
    """Link every span to the span of the other label with the fewest tokens between."""

    def gap(one: Span, other: Span) -> int:
        first, second = (tokens_under(sentence.tokens, span) for span in (one, other))
        return max(first[0], second[0]) - min(first[-1], second[-1])

    aspects, opinions = sentence.labels.of(ASPECT), sentence.labels.of(OPINION)
    if not aspects or not opinions:
        return set()
    pairs = [(aspect, min(opinions, key=partial(gap, aspect))) for aspect in aspects]
    pairs += [(min(aspects, key=partial(gap, opinion)), opinion) for opinion in opinions]
    return {Link(aspect.extent, opinion.extent) for aspect, opinion in pairs}


def without_tree(sentence: Sentence) -> tuple[Link, ...]:
    tokens = tuple(Token(token.start, token.end) for token in sentence.tokens)
    return propose_links(replace(sentence, tokens=tokens))


Method = Callable[[Sentence], Iterable[Link]]
METHODS: dict[str, Method] = {
    "nearest partner": nearest_partner,
    "ours, no tree": without_tree,
    "ours, with the tree": propose_links,
}


def scores(method: Method, sentences: Sequence[Sentence]) -> list[Score]:
    found = []
    for sentence in sentences:
        gold = {(link.aspect, link.opinion) for link in sentence.labels.links}
        proposed = {(link.aspect, link.opinion) for link in method(sentence)}
        found.append(Score(len(gold & proposed), len(proposed), len(gold)))
    return found


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--split", type=click.Choice(["train", "dev", "test"]), default="test")
@click.option("--parser", "parser_name", default="spacy:en_core_web_md")
def main(data: Path, split: str, parser_name: str) -> None:
    """DATA is the folder that holds aste/14res-test.txt and the like."""
    parser = load_parser(parser_name)
    for corpus in CORPORA:
        path = data / "aste" / f"{corpus}-{split}.txt"
        sentences = parser.parse(read_gold(path))
        baseline = scores(nearest_partner, sentences)
        print(f"{path.name}: {len(sentences)} sentences, {sum(baseline, Score()).gold} pairs")
        for name, method in METHODS.items():
            by_sentence = scores(method, sentences)
            total = sum(by_sentence, Score())
            line = f"  {name:20} P {total.precision:.1f}  R {total.recall:.1f}  F1 {total.f1:.1f}"
            if method is not nearest_partner:
                line += f"  p {compare_scores(by_sentence, baseline).p_value:.4f}"
            print(line)


if __name__ == "__main__":
    main()
