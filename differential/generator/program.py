"""A program under construction."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar

Item = TypeVar("Item")


@dataclass
class Program:
    random: random.Random
    suffix: str
    cuda: bool
    library: list[str] = field(default_factory=list)
    user: list[str] = field(default_factory=list)
    # A second file, which is always compiled plainly, and relies on what the first defines.
    other: list[str] = field(default_factory=list)
    # Statements that print.
    questions: list[str] = field(default_factory=list)
    names: int = 0

    def one_in(self, count: int) -> bool:
        return self.random.randrange(count) == 0

    def pick(self, items: Sequence[Item]) -> Item:
        return self.random.choice(items)

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}{self.suffix}"

    def number(self) -> str:
        return str(self.random.randint(2, 999))

    def fill(self, *texts: str, **given: str) -> list[str]:
        """Replaces each `$word` by what is given, or else by a new name that is the same in all of the texts."""

        def replacement(match: re.Match[str]) -> str:
            word = match[1]
            if word not in given:
                given[word] = self.number() if word == "value" else self.name(word)
            return given[word]

        return [re.sub(r"\$([A-Za-z]+)", replacement, text) for text in texts]

    def ask(self, expression: str) -> None:
        self.questions.append(f'printf("{self.suffix} {len(self.questions)}: %d\\n", int({expression}));')


def inside(space: str, text: str) -> str:
    return f"namespace {space} {{ {text} }}" if space else text
