"""Runs the parts that are asked for, then prints their figures beside the targets."""

import argparse
import tempfile
from statistics import median
from typing import Callable

from . import (alloc, awaiting, calls, heap, idle, importing, managed, marks, node, opening,
               processes, python, sampling, scaling, sessions, window)
from .timing import Row, find_interval

PARTS: dict[str, Callable[[str, int], list[Row]]] = {
    "sampling": sampling.run,
    "processes": processes.run,
    "managed": managed.run,
    "async": awaiting.run,
    "node": node.run,
    "python": python.run,
    "idle": idle.run,
    "sessions": sessions.run,
    "opening": opening.run,
    "perf-data": opening.run_perf_data,
    "window": window.run,
    "calls": calls.run,
    "alloc": alloc.run,
    "heap": heap.run,
    "marks": marks.run,
    "importing": importing.run,
    "scaling": scaling.run,
}


def print_row(row: Row) -> None:
    """A target is missed if the whole interval lies above it."""
    values = row.figure if isinstance(row.figure, list) else [row.figure]
    low, high = find_interval(values)
    interval = f"{low:.3g} to {high:.3g}" if len(values) > 1 else ""

    print(f"{row.work:66}{median(values):10.4g}{interval:>20}{row.limit:9.4g} {row.unit:6}"
          f"{'' if low <= row.limit else 'MISSED'}".rstrip())


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run")
    parser.add_argument("--rounds", type=int, default=5,
                        help="how often a long run is repeated; short ones get more (5)")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)} (all)")
    options = parser.parse_args()
    if options.rounds < 2 or not set(options.parts) <= set(PARTS):
        parser.error(f"give at least 2 rounds, and parts among {', '.join(PARTS)}")

    rows: list[Row] = []
    for name in options.parts or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            rows += PARTS[name](folder, options.rounds)

    print(f"\n{'':66}{'measured':>10}{'95% interval':>20}{'at most':>9}")
    for row in rows:
        print_row(row)


if __name__ == "__main__":
    main()
