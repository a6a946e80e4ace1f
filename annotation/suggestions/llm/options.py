"""The parts of a request that not every server takes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Final

_LIMITS: Final = ("max_tokens", "max_completion_tokens")
_SCHEMA: Final = re.compile(r"response_format|schema|structured output|grammar", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class RequestOptions:
    schema: bool = True
    temperature: bool = True
    limit: str | None = _LIMITS[0]
    """What this server calls the limit on an answer's tokens."""

    def fields(self, schema: Mapping[str, Any], tokens: int) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        if self.schema:
            format = {"name": "terms", "strict": True, "schema": schema}
            fields["response_format"] = {"type": "json_schema", "json_schema": format}
        if self.temperature:
            fields["temperature"] = 0
        if self.limit:
            fields[self.limit] = tokens
        return fields

    def suiting(self, complaint: str) -> "RequestOptions":
        """Rename or drop what the server's complaint names, and nothing else."""
        suited = self
        if _SCHEMA.search(complaint):
            suited = replace(suited, schema=False)
        if "temperature" in complaint.lower():
            suited = replace(suited, temperature=False)
        if self.limit and self.limit in complaint:
            old, new = _LIMITS
            suited = replace(suited, limit=new if self.limit == old and new in complaint else None)
        return suited

    def dropped(self) -> list[str]:
        kept = {
            "a JSON schema": self.schema,
            "a temperature of 0": self.temperature,
            "a limit on tokens": self.limit,
        }
        return [name for name, is_kept in kept.items() if not is_kept]
