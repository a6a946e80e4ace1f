"""The guidelines that a project starts with."""

from string import Template
from typing import Final

from db.records import ProjectSettings

_GUIDELINES: Final = Template("""\
Mark what the reviewer talks about (**aspects**) and the words that judge it (**opinions**).
Below, aspects are in [square brackets] and opinions in {braces}.

### Aspects
- An aspect names a part or quality of the thing reviewed: *The [soup] was {cold}.*
- Mark it even when nobody judges it: *We ordered the [lamb].*
- Leave out articles, possessives and numbers: *our [waiter]*, *two [USB ports]*.
- Do not mark pronouns, or the thing as a whole (*this restaurant*, *the laptop*, its brand).
$aspects

### Opinions
- An opinion is the shortest run of words that carries a judgement: *a {friendly} [host]*,
  *I {love} the [keyboard]*.
- Mark it even when the sentence names no aspect: *{Wonderful}!*
- Words that only describe are not opinions: *the [red wine]*, *a 13-inch [screen]*.
  Ask whether the reviewer means it as praise or blame: *The [portions] are {tiny}.*

### Negation
$negation
- Polarity follows the meaning of the whole sentence, so both of these are negative.

### Intensifiers
$intensifiers

### Terms of several words
- A name is one span: *[battery life]*, *[fish and chips]*. So is an idiom: *{top notch}*.
- Things in a list are separate spans: *The [bread] and [olives] were {fresh} and {cheap}.*
- Spans never overlap. Mark every occurrence of a repeated term.

### Implicit opinions
- Do not mark a fact that only implies a judgement: *We waited an hour for a [table].*
- Do not mark wishes, questions or conditions: *I hope the [fan] is quiet.*
- A word that implies its aspect is an opinion, not an aspect: *It is {overpriced}.*
- In sarcasm, mark the words as written and give the polarity that is meant.

### Links
$links

### In doubt
- Saving with no spans says "there is nothing here". Skip a sentence that you cannot judge.
- Flag a case that these rules do not settle, with a comment, so that they can be improved.
""")

_EDITIONS: Final = {
    1: {
        "aspects": """\
- A verb is an aspect when it names the feature: *It [boots] {quickly}.*""",
        "negation": """\
- Include a negation that stands right before the opinion: *The [fish] was {not fresh}.*
  In *wasn't fresh*, start at *n't*.
- Where other words come between, mark the opinion word alone:
  *I do not think the [fish] was {fresh}.*""",
        "intensifiers": """\
- Leave out *very*, *really*, *so*, *quite* and *a bit*: *very {slow} [service]*.
- Keep *too* where it makes the judgement: *The [sauce] is {too sweet}.*
- Keep one that stands inside a negation: *{not very good}*.""",
        "links": """\
- Where the project uses pairs, link each opinion to every aspect it is about.
  An opinion about the thing as a whole has no link.""",
    },
    # As in SemEval's training sets and the starter.
    2: {
        "aspects": """\
- A verb is an aspect when it names the feature: *It [boots] {quickly}.*
- A dish, drink, meal or named program is an aspect even in passing: *We came for [lunch].*
- Mark *place* only where the room itself is described: *The [place] is {cosy}.*""",
        "negation": """\
- Leave out the negation: *The [fish] was not {fresh}.*
  *I do not think the [fish] was {fresh}.*""",
        "intensifiers": """\
- Leave out *very*, *really*, *so*, *quite*, *a bit* and *too*: *very {slow} [service]*,
  *The [sauce] is too {sweet}.*""",
        "links": """\
- Where the project has links, link each opinion to every aspect it is about.
  An opinion about the thing as a whole has an implicit aspect.""",
    },
}


def default_guidelines(settings: ProjectSettings) -> str:
    """A project keeps the edition that it began with, so that its rules do not change under it."""
    return _GUIDELINES.substitute(_EDITIONS[settings.guidelines_edition])


def guidelines_of(settings: ProjectSettings) -> str:
    return settings.guidelines or default_guidelines(settings)
