from pathlib import Path

from fatwood._call import Call
from fatwood._host import Host
from fatwood._torch import Install

version: str

class Version:
    module_name: str

class Registrations:
    libraries: set[str]
    fragments: set[str]
    any: bool

class Extension:
    version: Version
    visible: Path
    loadable: Path
    registrations: Registrations

def build(
    call: Call, install: Install, host: Host, loaded: list[Version], unused_name: str, verbose: bool, /
) -> Extension: ...
