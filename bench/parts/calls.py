"""The cost of counting a call, beside uftrace; and the memory for a million and a billion."""

from pathlib import Path
from statistics import median

from .timing import (CAPPED, Row, built, ratio, read_megabytes, record, run_in_turn, run_once,
                     spread, weighed)

LOAD = built("load-calls")
SHAPES = {"loop": "one function in a loop", "recursion": "fib(20)", "paths": "4,095 paths"}
CALLS = 5_000_000


def compare(folder: str, shape: str, rounds: int) -> Row:
    profilers: dict[str, list[str]] = {
        "empty hooks": [],
        "Hotwick, calls": record(f"{folder}/session", "--mode=calls"),
        "Hotwick, coverage": record(f"{folder}/session", "--mode=coverage"),
        "uftrace": [*CAPPED, "uftrace", "record", "--no-libcall", "--no-event", "-d",
                    f"{folder}/uftrace"],
    }
    load = [LOAD, shape, str(CALLS)]
    results = run_in_turn({name: prefix + load for name, prefix in profilers.items()}, rounds)
    costs = {name: [float(text.split()[0]) for text in runs.outputs]
             for name, runs in results.items()}
    added = {name: [cost - median(costs["empty hooks"]) for cost in values]
             for name, values in costs.items()}

    print(f"\n{SHAPES[shape]:26}{'a call':>10}{'spread':>9}{'added':>10}{'all CPU':>10}")
    for name, runs in results.items():
        print(f"{name:26}{median(costs[name]):7.1f} ns{spread(costs[name]):8.1f}%"
              f"{median(added[name]):7.1f} ns{median(runs.cpu):8.2f} s")
    return Row(f"A traced call, {SHAPES[shape]}: of uftrace's cost",
               ratio(added["Hotwick, calls"], added["uftrace"]), 0.45)


def compare_memory(folder: str) -> None:
    print(f"\n{'calls':>14}{'target':>12}{'recorder':>12}{'session':>12}")
    for calls in (10**6, 10**9):
        runs = run_once([*weighed(f"{folder}/peak"), *record(f"{folder}/session", "--mode=calls"),
                         LOAD, "recursion", str(calls)])
        print(f"{calls:14,}{int(runs.outputs[0].split()[1]) * 1024 / 1e6:9.1f} MB"
              f"{read_megabytes(f'{folder}/peak'):9.1f} MB"
              f"{Path(folder, 'session').stat().st_size / 1e3:9.1f} kB")


def run(folder: str, rounds: int) -> list[Row]:
    rows = [compare(folder, shape, rounds) for shape in SHAPES]
    compare_memory(folder)
    return rows
