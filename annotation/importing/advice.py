"""Remedies in the browser's words, which name the import form's boxes."""

from typing import Final

from rncrf.errors import Remedy
from rncrf.formats.files.source import listed

_ADVICE: Final = {
    "encoding": 'Choose its encoding under "Encoding", or save it as UTF-8',
    "format": 'Choose its format under "Format"',
    "sheet": 'Choose one under "Sheet"',
    "text_column": 'Choose what holds the text under "Text columns"',
    "id_column": 'Choose the one that holds the id under "Id column"',
    "label_names": 'Say what each name means under "Read ... as"',
    "covers": 'Choose the labels under "The file was labelled for"',
    "from_annotator": 'Import the file once for each, choosing under "Whose labels"',
    "fields": 'Say what it holds under "The field ..."',
    "tag_names": 'List their names under "Tag names"',
    "markup": 'Choose what to do with it under "Markup"',
    "quotes": 'Say what the quotes are under "Quotes"',
    "companion": "Add {choices} in the second upload box",
    "split": 'Import some on the Data screen, with "Split" set to Test',
}


def on_screen(remedy: Remedy) -> str:
    if remedy.option not in _ADVICE:
        return remedy.advice
    advice = _ADVICE[remedy.option].format(choices=listed(remedy.choices))
    # Some advice goes on from the middle of a sentence.
    return advice if remedy.advice[0].isupper() else advice[0].lower() + advice[1:]
