"""Many extensions under one scheduler."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import fatwood._host.stock as stock
from fatwood._batch.bar import Bar
from fatwood._engine import build_batch
from fatwood._host.host import Host, report_failure
from fatwood._host.torch_facts import describe_install
from fatwood._load.api import load, load_inline, make_call
from fatwood._load.call import Call
from fatwood._load.versions import load_built


class BuiltExtension:
    """An extension that `build_many` has built. It can be pickled, and loaded by any process with this store."""

    def __init__(self, name: str, request: Call | tuple[str, dict[str, Any]]) -> None:
        self.name = name
        self._request = request

    def load(self) -> Any:
        """Returns what `load` or `load_inline` would, and builds again only if an input has changed since."""
        return load_built(self._request) if isinstance(self._request, Call) else stock.call(*self._request)

    def __repr__(self) -> str:
        return f"<BuiltExtension {self.name!r}>"


def build_many(
    requests: Iterable[Mapping[str, Any]],
    *,
    timeout: float | None = 600,
    progress: bool | None = None,
    ray_address: str | None = None,
) -> list[BuiltExtension | Exception]:
    """Builds extensions side by side without loading them. Returns, in order, each one's result or its exception.

    A request is the keyword arguments of `load`, if it has `sources`, or else of `load_inline`. One that compiles for
    more than `timeout` seconds gets a TimeoutError. `progress` shows a bar, by default if somebody is watching.
    With `ray_address` the builds run on that Ray cluster.
    """
    if isinstance(requests, Mapping | str | bytes):
        raise TypeError("requests must be a list of dicts, one for each extension")
    if timeout is not None and not timeout > 0:
        raise ValueError(f"timeout must be a positive number of seconds or None, but is {timeout!r}")
    limit = None if timeout is None or math.isinf(timeout) else float(timeout)
    requests = list(requests)
    results: dict[int, BuiltExtension | Exception] = {}
    calls: dict[int, Call] = {}
    verbose: set[int] = set()

    with Bar(len(requests), progress) as bar:

        def end(position: int, error: Exception | None) -> None:
            if error is not None:
                first = {"file": None, "line": None, "message": str(error)}
                vars(error).update({"kind": "other", "errors": [first], **first, **vars(error)})
                results[position] = error.with_traceback(None)
            bar.advance(failed=error is not None)

        for position, request in enumerate(requests):
            try:
                function, arguments = _bind(request)
                call = make_call(function, arguments)
                if call is None:
                    stock.call(function, arguments)
            except Exception as error:
                report_failure(str(request.get("name", "")) if isinstance(request, Mapping) else "", error)
                end(position, error)
                continue
            results[position] = BuiltExtension(arguments["name"], call or (function, arguments))
            if call is None:
                end(position, None)
            else:
                calls[position] = call
                verbose.update([position] if arguments["verbose"] else [])

        if ray_address is not None and calls:
            from fatwood._batch.cluster import build_on_cluster

            calls = build_on_cluster(calls, ray_address, limit, end)
        positions = list(calls)
        items = [(call, position in verbose) for position, call in calls.items()]
        build_batch(items, describe_install(), Host(), limit, lambda index, error: end(positions[index], error))
    return [results[position] for position in range(len(requests))]


def _bind(request: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    from inspect import signature  # slow to import, and of no use to a plain load

    if not isinstance(request, Mapping):
        raise TypeError(f"a request must be a dict of keyword arguments, but is a {type(request).__name__}")
    function = "load" if "sources" in request else "load_inline"
    try:
        bound = (signature(load) if function == "load" else signature(load_inline)).bind(**request)
    except TypeError as error:
        raise TypeError(f"{function}(): {error}") from None
    bound.apply_defaults()
    return function, dict(bound.arguments)
