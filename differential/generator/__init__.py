"""Small random programs, split into a library's text and a user's, on which a wrong cut changes what is printed."""

import random

from generator.chains import add_effect, add_launch, add_value
from generator.linkage import add_definition
from generator.lookup import add_overloads
from generator.program import Program
from generator.snippets import add_mistake, add_scope_puzzle, add_self_knowledge

__all__ = ["Program", "generate"]


def generate(seed: int, cuda: bool, mistaken: bool = False) -> Program:
    """No name is shared between programs of different seeds, so one file can hold several."""
    program = Program(random.Random(seed), f"_{seed}", cuda)
    parts = [add_overloads, add_overloads, add_value, add_effect, add_effect, add_definition, add_scope_puzzle]
    chosen = program.random.sample(parts, program.random.randint(2, 4))
    if cuda:
        chosen += [add_launch] * program.random.randint(1, 2)
    if program.one_in(12):
        chosen.append(add_self_knowledge)
    if mistaken:
        chosen.append(add_mistake)
    for add in chosen:
        add(program)
    return program
