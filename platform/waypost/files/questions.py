"""What a file leaves open. Reading goes on after a question, so that one stop can ask them all."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from waypost.files.options import Options

Option = Literal["zone", "overwrite", "set", "map", "value", "answer"]


@dataclass(frozen=True)
class Question:
    """`Question("The rates have no period.", "set", "rate_period", {"week": "Week", "month": "Month"})`"""

    cause: str
    option: Option
    """The option that answers it."""
    subject: str = ""
    """What comes before the option's `=`: a field, `FIELD:WORD` for `value`, or any name for `answer`."""
    choices: Mapping[str, str] = field(default_factory=dict)
    """Each answer and what it means. With none, the answer is typed."""
    file: str = ""
    answer: str | None = None
    """None while it is open. The preview shows answered questions too, so that they can be corrected."""

    @property
    def key(self) -> str:
        return f"{self.option}.{self.subject}" if self.subject else self.option

    def argument(self, answer: str) -> str:
        """That answer as it is typed in a command."""
        if self.option == "overwrite":
            return "--overwrite"
        return f"--{self.option} {shlex.quote(f'{self.subject}={answer}' if self.subject else answer)}"

    def lines(self) -> list[str]:
        choices = self.choices or {"NAME" if self.option == "zone" else "VALUE": ""}
        return [f"{self.file}: {self.cause}" if self.file else self.cause] + [
            f"  {self.argument(answer)}"
            + (f"  ({meaning})" if meaning.lower() not in ("", answer.replace("_", " ")) else "")
            for answer, meaning in choices.items()
        ]

    def answered(self, options: Options, answer: str) -> Options:
        """The options, with that answer among them."""
        if self.option == "zone":
            return replace(options, zone=answer)
        if self.option == "overwrite":
            return replace(options, overwrite=True)
        name = {"set": "values", "map": "mapping", "value": "meanings", "answer": "answers"}[self.option]
        given: dict[str, Any] = {name: {**getattr(options, name), self.subject: answer}}
        return replace(options, **given)
