"""A project's settings get one set of parts, and its guidelines have no editions."""

import orjson

from db.engine.database import Connection

# A project of format 1 keeps these as its own, so that its rules do not change under it.
_FIRST_GUIDELINES = """\
Mark what the reviewer talks about (**aspects**) and the words that judge it (**opinions**).
Below, aspects are in [square brackets] and opinions in {braces}.

### Aspects
- An aspect names a part or quality of the thing reviewed: *The [soup] was {cold}.*
- Mark it even when nobody judges it: *We ordered the [lamb].*
- Leave out articles, possessives and numbers: *our [waiter]*, *two [USB ports]*.
- Do not mark pronouns, or the thing as a whole (*this restaurant*, *the laptop*, its brand).
- A verb is an aspect when it names the feature: *It [boots] {quickly}.*

### Opinions
- An opinion is the shortest run of words that carries a judgement: *a {friendly} [host]*,
  *I {love} the [keyboard]*.
- Mark it even when the sentence names no aspect: *{Wonderful}!*
- Words that only describe are not opinions: *the [red wine]*, *a 13-inch [screen]*.
  Ask whether the reviewer means it as praise or blame: *The [portions] are {tiny}.*

### Negation
- Include a negation that stands right before the opinion: *The [fish] was {not fresh}.*
  In *wasn't fresh*, start at *n't*.
- Where other words come between, mark the opinion word alone:
  *I do not think the [fish] was {fresh}.*
- Polarity follows the meaning of the whole sentence, so both of these are negative.

### Intensifiers
- Leave out *very*, *really*, *so*, *quite* and *a bit*: *very {slow} [service]*.
- Keep *too* where it makes the judgement: *The [sauce] is {too sweet}.*
- Keep one that stands inside a negation: *{not very good}*.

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
- Where the project uses pairs, link each opinion to every aspect it is about.
  An opinion about the thing as a whole has no link.

### In doubt
- Saving with no spans says "there is nothing here". Skip a sentence that you cannot judge.
- Flag a case that these rules do not settle, with a comment, so that they can be improved.
"""


def upgrade(connection: Connection) -> None:
    for project_id, stored in connection.exec_driver_sql("SELECT id, settings FROM projects").all():
        settings = orjson.loads(stored)
        task = settings.pop("task", "terms")
        asked = {
            "categories": task == "quads",
            "links": settings.pop("pairs", False) or task != "terms",
            "polarities": settings.pop("polarity", False) or task != "terms",
        }
        settings["parts"] = [part for part in asked if asked[part]]
        if settings.pop("guidelines_edition", 1) == 1:
            settings["guidelines"] = settings.get("guidelines") or _FIRST_GUIDELINES
        connection.exec_driver_sql(
            "UPDATE projects SET settings = ? WHERE id = ?",
            (orjson.dumps(settings).decode(), project_id),
        )
    # That preset is gone, and the default now does its work.
    connection.exec_driver_sql(
        """UPDATE jobs SET arguments = json_set(arguments, '$.preset', 'default')
        WHERE state IN ('queued', 'running')
        AND json_extract(arguments, '$.preset') = 'accurate-cpu' """
    )
