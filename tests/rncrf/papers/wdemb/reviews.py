"""Made-up parsed reviews, in which dishes and people have adjectives of their own."""

import random

from rncrf.text.sentences import Sentence, Token

DISHES = [f"dish{number}" for number in range(15)]
TASTES = [f"tasty{number}" for number in range(15)]
PEOPLE = [f"waiter{number}" for number in range(15)]
MANNERS = [f"kind{number}" for number in range(15)]


def tree(text):
    """Read `word/head/relation ...`. Heads count from 1, and 0 is the root."""
    words, tokens = [], []
    for entry in text.split():
        word, head, relation = entry.split("/")
        start = tokens[-1].end + 1 if tokens else 0
        words.append(word)
        tokens.append(Token(start, start + len(word), "X", int(head) - 1, relation))
    return Sentence(" ".join(words), tokens=tuple(tokens))


def reviews(count, seed=0):
    """Yield sentences of five or six tokens."""
    choose = random.Random(seed).choice
    for _ in range(count):
        nouns, adjectives, verb = choose([(DISHES, TASTES, "ate"), (PEOPLE, MANNERS, "thanked")])
        noun, adjective = choose(nouns), choose(adjectives)
        yield tree(
            choose(
                [
                    f"We/2/nsubj {verb}/0/root the/5/det {adjective}/5/amod {noun}/2/obj ./2/punct",
                    f"The/2/det {noun}/3/nsubj was/0/root {adjective}/3/acomp ./3/punct",
                ]
            )
        )
