"""Sentences whose polarity nobody would dispute, written apart from the starter's corpus."""

from collections.abc import Callable

THINGS = ("cabin", "saddle", "tutor", "lasagne", "timetable", "tent", "dashboard", "pharmacist")
GOOD = ("cosy", "comfortable", "patient", "tasty", "reliable", "sturdy", "intuitive", "courteous")
BAD = ("filthy", "uncomfortable", "rude", "greasy", "confusing", "flimsy", "clunky", "unhelpful")

# Each pair is a frame that keeps its word's polarity, and a nearly equal one that turns it.
MINIMAL_PAIRS = {
    "not": ("Their {thing} is {word}.", "Their {thing} is not {word}."),
    "n't": ("That {thing} was {word} today.", "That {thing} wasn't {word} today."),
    "no apostrophe": ("my {thing} is {word} tbh", "my {thing} isnt {word} tbh"),
    "never": ("This {thing} has always been {word}.", "This {thing} has never been {word}."),
    "no longer": ("Their {thing} is still {word}.", "Their {thing} is no longer {word}."),
    "at all": ("My {thing} was really {word}.", "My {thing} was not at all {word}."),
    "distant": ("We would call that {thing} {word}.", "We wouldn't call that {thing} {word}."),
    "belief": ("I do think this {thing} is {word}.", "I don't think this {thing} is {word}."),
    "hardly": ("Our {thing} seemed truly {word}.", "Our {thing} seemed hardly {word}."),
}
COMPLAINTS = (
    "The seating plan could be better.",
    "Their packaging could have been a lot sturdier.",
    "I expected the commentary to be more interesting.",
    "My old kettle was far better than this kettle.",
    "If only the zip were stronger.",
    "Please make the timetable easier to read.",
    "They froze my wallet on Friday and nobody will tell me why.",
    "I have sent five messages about my refund and had no answer.",
    "The courier left the box in the rain and drove off.",
    "Cons: shutter noise, strap",
    "It used to be a great ferry service.",
    "booked a cabin got a recliner nobody apologised and the cafe was shut never again",
)
PRAISE = (
    "The seating plan couldn't be better.",
    "I have never had a nicer lasagne.",
    "Not only is the tent light, it is also sturdy.",
    "No problems with the zip so far.",
    "I can't recommend this tutor enough.",
    "The saddle never lets me down.",
    "We enjoyed the whole voyage.",
    "This grinder is much quieter than my last one.",
    "Pros: shutter speed, strap",
    "You won't find a friendlier pharmacist.",
    "The commentary didn't disappoint.",
    "booked late got a lovely cabin crew were kind and the cafe was cheap will sail again",
)
MIXED = (
    "The cabin wasn't clean, but the crew were lovely.",
    "Our tutor is brilliant, though the workbook isn't helpful.",
    "I don't like the saddle, and the brakes are weak.",
    "The lasagne was delicious, but the waiter wasn't polite.",
    "It's a sturdy tent, and the poles aren't heavy.",
    "The dashboard isn't intuitive, and the reports are slow.",
    "We didn't enjoy the tour, although the guide was friendly.",
    "The strap doesn't feel comfortable, but the lens is superb.",
)
RESPELLINGS: dict[str, Callable[[str], str]] = {
    "curly apostrophes": lambda text: text.replace("'", "’"),
    "no apostrophes": lambda text: text.replace("'", ""),
    "lower case": str.lower,
    "upper case": str.upper,
    "no punctuation": lambda text: text.replace(",", "").replace(".", ""),
    "emoji": lambda text: text.replace(",", "🤔").replace(".", "🤷"),
}


def said(sentence):
    """Return each quad's words and polarity, whatever their case."""

    def words(end):
        return end and sentence.text[slice(*end)].lower()

    return {(words(q.aspect), words(q.opinion), q.polarity) for q in sentence.labels.quads}


def signs(model, texts):
    return [{polarity for *_, polarity in said(one)} for one in model.tag(texts)]


def pairs_that_flip(model, frames):
    """Of 16. "Not rude" may be positive or neutral."""
    slots = [*zip(THINGS, GOOD, strict=True), *zip(THINGS, BAD, strict=True)]
    kept, turned = (signs(model, [f.format(thing=t, word=w) for t, w in slots]) for f in frames)
    return sum(
        (one, other) == ({"positive"}, {"negative"})
        if word in GOOD
        else one == {"negative"} and bool(other) and "negative" not in other
        for (_, word), one, other in zip(slots, kept, turned, strict=True)
    )


def unchanged(model, respell):
    """Of 8."""
    before, after = model.tag(MIXED), model.tag(map(respell, MIXED))
    return sum(bool(said(a)) and said(a) == said(b) for a, b in zip(before, after, strict=True))


def run_together(model):
    """Of 24 pairs, typed in threes with no stops: how many are linked, less the false links."""
    remarks = list(zip(THINGS, (*GOOD[:4], *BAD[:4]), strict=True)) * 3
    right = wrong = 0
    for first in range(len(THINGS)):
        wanted = remarks[first::3][:3]
        (found,) = model.tag(" ".join(f"{thing} was {word}" for thing, word in wanted))
        pairs = {(aspect, opinion) for aspect, opinion, _ in said(found)}
        right += len(pairs.intersection(wanted))
        wrong += len(pairs.difference(wanted))
    return right - wrong
