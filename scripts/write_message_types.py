"""Write the types in pages/labeller/messages.py for the browser's code.

python -m scripts.write_message_types
"""

import json
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Final, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

from pages.labeller import messages

TARGET: Final = Path(messages.__file__).parent / "js" / "state" / "messages.d.ts"
PLAIN: Final = {int: "number", float: "number", str: "string", bool: "boolean", NoneType: "null"}
ALIASES: Final = ("Field", "Kind", "Label", "Mode", "Origin", "Part", "Polarity")


def declarations() -> str:
    lines = ["// Written by `python -m scripts.write_message_types`, from messages.py.", ""]
    lines += [f"export type {name} = {_spelt_out(vars(messages)[name])};" for name in ALIASES]
    for record in filter(is_typeddict, vars(messages).values()):
        lines += ["", f"export interface {record.__name__} {{"]
        for field, hint in get_type_hints(record).items():
            mark = "?" if field in record.__optional_keys__ else ""
            lines.append(f"  {field}{mark}: {_written(hint)};")
        lines.append("}")
    return "\n".join([*lines, ""])


def _written(hint: Any) -> str:
    if is_typeddict(hint):
        return str(hint.__name__)
    aliases = [name for name in ALIASES if vars(messages)[name] == hint]
    return aliases[0] if aliases else PLAIN.get(hint) or _spelt_out(hint)


def _spelt_out(hint: Any) -> str:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Literal:
        return " | ".join(map(json.dumps, arguments))
    parts = [_written(argument) for argument in arguments]
    if origin in (Union, UnionType):
        return " | ".join(parts)
    if origin is tuple:
        return f"[{', '.join(parts)}]"
    return {list: "Array", dict: "Record"}[origin] + f"<{', '.join(parts)}>"


if __name__ == "__main__":
    TARGET.write_text(declarations(), encoding="utf-8")
