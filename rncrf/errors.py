"""The errors that a user can mend."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Remedy:
    """The option that mends a fault, so that each front end can say so in its own way."""

    option: str
    """Its name in the library, such as "text_column"."""
    advice: str
    """The part of the message that is written for the command line."""
    choices: tuple[str, ...] = ()
    """What there is to choose among, or to decide about."""

    def reworded(self, message: str, wording: "Wording") -> str:
        return message.replace(self.advice, wording(self))


Wording = Callable[[Remedy], str]


class RncrfError(Exception):
    """A user's mistake. The message is shown as it is, so it names the place, cause and remedy."""

    def __init__(self, *args: object, remedy: Remedy | None = None) -> None:
        super().__init__(*args)
        self._remedy = remedy

    @property
    def remedy(self) -> Remedy | None:
        """Its own, or that of the error that it was raised from and repeats."""
        if self._remedy or not isinstance(self.__cause__, RncrfError):
            return self._remedy
        inherited = self.__cause__.remedy
        return inherited if inherited and inherited.advice in str(self) else None

    def worded(self, wording: Wording) -> str:
        """Return the message, with the remedy in another front end's words."""
        return self.remedy.reworded(str(self), wording) if self.remedy else str(self)


class UnavailableError(RncrfError):
    """A parser or encoder is neither installed nor downloadable."""
