"""An opinion lexicon: a word or phrase on each line."""

from pathlib import Path

from rncrf.errors import RncrfError


def lexicon_entries(path: Path, name: str) -> list[list[str]]:
    """Return each entry's words in small letters. Lines that start with ";" or "#" are comments."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise RncrfError(f"The lexicon {name} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise _not_utf_8(name, error.start) from error
    if "\0" in text:
        raise _not_utf_8(name, text.index("\0"))
    lines = (line for line in text.lower().splitlines() if not line.startswith((";", "#")))
    entries = [words for line in lines if (words := line.partition("\t")[0].split())]
    if not entries:
        raise RncrfError(f"The lexicon {name} has no words. Give one word a line.")
    return entries


def _not_utf_8(name: str, byte: int) -> RncrfError:
    return RncrfError(f"The lexicon {name} is not UTF-8 (byte {byte}). Save it as UTF-8.")
