"""Builds lists of `load` and `load_inline` calls sliced and whole, and compares the code. See docs/development.md."""

import argparse
import json
import os
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path

from attempt import Result, StoppedError, attempt
from calls import Call, read_calls

FAULTS = ("different", "fails only sliced")


def read_results(path: Path) -> dict[str, Result]:
    results = {}
    for line in path.read_text().splitlines() if path.exists() else []:
        with suppress(json.JSONDecodeError):  # a run that was killed may have left half a line
            result = json.loads(line)
            results[result["digest"]] = result
    return results


def run_calls(calls: list[Call], options: argparse.Namespace) -> None:
    stop = threading.Event()
    timer = threading.Timer(options.seconds or threading.TIMEOUT_MAX, stop.set)
    timer.start()
    with ThreadPoolExecutor(options.jobs) as pool, options.results.open("a") as results:
        try:
            for future in as_completed([pool.submit(attempt, call, options.work.resolve(), stop) for call in calls]):
                with suppress(StoppedError):
                    result = future.result()
                    print("\n" + json.dumps(result), end="", file=results, flush=True)
                    modes = " ".join(unit["mode"] for unit in result["units"])
                    print(f"{result['id']}: {result['outcome']} ({modes})", file=sys.stderr, flush=True)
        except KeyboardInterrupt:
            print("Stopping. The same command takes the run up again.", file=sys.stderr)
        finally:
            stop.set()
            timer.cancel()


def counted(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {what}" for what, count in counts.most_common()) or "none"


def print_summary(results: list[Result], total: int) -> None:
    for result in results:
        if result["error"]:
            lines = result["error"].splitlines()
            shown = lines[:12] if result["outcome"] in FAULTS else [line for line in lines if "rror" in line][:1]
            print(f"{result['id']}: {result['outcome']}", *(line[:400] for line in shown), sep="\n    ")
    units = [unit for result in results if not result["outcome"].startswith("fails") for unit in result["units"]]
    for reason, count in Counter(f"{u['mode']}, as {u['reason']}" for u in units if u["reason"]).most_common(10):
        print(f"{count} {reason[:200]}")
    print(f"calls: {len(results)} of {total} done: {counted(Counter(result['outcome'] for result in results))}")
    print(f"files: {counted(Counter(unit['mode'] for unit in units))}")
    if timed := [unit for unit in units if unit["whole_seconds"]]:
        whole, sliced = (sum(unit[key] for unit in timed) for key in ("whole_seconds", "sliced_seconds"))
        print(f"steps of {len(timed)} files: {whole:.1f} s whole, {sliced:.1f} s sliced, {whole / sliced:.1f}x")


def parse_options() -> tuple[argparse.Namespace, list[Call]]:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lists", nargs="+", type=Path, metavar="LIST")
    parser.add_argument("--results", type=Path, required=True, help="appended to; calls that it has are skipped")
    parser.add_argument("--work", type=Path, default="build/differential", help="for build directories")
    parser.add_argument("--jobs", type=int, default=max(1, len(os.sched_getaffinity(0)) // 2), help="calls at a time")
    parser.add_argument("--seconds", type=float, help="stop after this long")
    parser.add_argument("--only", nargs="+", default=[""], metavar="TEXT", help="the calls whose id has one of these")
    parser.add_argument("--retry", action="store_true", help="repeat the calls that had an error")
    options = parser.parse_args()
    if options.jobs < 1 or (options.seconds is not None and options.seconds <= 0):
        parser.error("--jobs and --seconds must be above 0")
    try:
        calls = {call.digest: call for path in options.lists for call in read_calls(path)}
    except (OSError, ValueError) as error:
        parser.error(str(error))
    return options, [call for call in calls.values() if any(text in call.id for text in options.only)]


def main() -> int:
    """Returns 1 if slicing changed or broke a program, else 3 if calls are left."""
    options, calls = parse_options()
    options.results.parent.mkdir(parents=True, exist_ok=True)
    done = {key for key, result in read_results(options.results).items() if not (options.retry and result["error"])}
    run_calls([call for call in calls if call.digest not in done], options)
    known = read_results(options.results)
    results = [known[call.digest] for call in calls if call.digest in known]
    print_summary(results, len(calls))
    if any(result["outcome"] in FAULTS for result in results):
        return 1
    return 3 if len(results) < len(calls) else 0


if __name__ == "__main__":
    sys.exit(main())
