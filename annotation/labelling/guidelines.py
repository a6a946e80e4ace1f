"""The guidelines that a project starts with. The starter was labelled by the same rules."""

from typing import Final

from db.records import ProjectSettings

DEFAULT_GUIDELINES: Final = """\
Mark what the reviewer talks about (**aspects**) and the words that judge it (**opinions**).
Below, aspects are in [square brackets] and opinions in {braces}.

### Aspects
- An aspect names a part or quality of the thing reviewed: *The [soup] was {cold}.*
- Mark it even when nobody judges it: *We ordered the [lamb].*
- Leave out articles, possessives and numbers: *our [waiter]*, *two [USB ports]*.
- Do not mark pronouns, or the thing as a whole (*this restaurant*, *the laptop*, its brand).
- A verb is an aspect when it names the feature: *It [boots] {quickly}.*
- A dish, drink, meal or named program is an aspect even in passing: *We came for [lunch].*
- Mark *place* only where the room itself is described: *The [place] is {cosy}.*

### Opinions
- An opinion is the shortest run of words that carries a judgement: *a {friendly} [host]*,
  *I {love} the [keyboard]*.
- Mark it even when the sentence names no aspect: *{Wonderful}!*
- Words that only describe are not opinions: *the [red wine]*, *a 13-inch [screen]*.
  Ask whether the reviewer means it as praise or blame: *The [portions] are {tiny}.*

### Negation
- Leave out the negation: *The [fish] was not {fresh}.*
  *I do not think the [fish] was {fresh}.*
- Polarity follows the meaning of the whole sentence, so both of these are negative.

### Intensifiers
- Leave out *very*, *really*, *so*, *quite*, *a bit* and *too*: *very {slow} [service]*,
  *The [sauce] is too {sweet}.*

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
- Where the project has links, link each opinion to every aspect it is about.
  An opinion about the thing as a whole has an implicit aspect.

### In doubt
- Saving with no spans says "there is nothing here". Skip a sentence that you cannot judge.
- Flag a case that these rules do not settle, with a comment, so that they can be improved.
"""


def guidelines_of(settings: ProjectSettings) -> str:
    return settings.guidelines or DEFAULT_GUIDELINES
