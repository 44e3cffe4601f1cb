"""The cost of counting a call, beside uftrace; and the memory for a million and a billion."""

from pathlib import Path

from .timing import (CAPPED, Row, built, compare_costs, get_ratios, read_megabytes, record,
                     run_in_turn, run_once, weighed)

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
    added = compare_costs(SHAPES[shape], results, "call", decimals=1)
    return Row(f"A traced call, {SHAPES[shape]}: of uftrace's cost",
               get_ratios(added["Hotwick, calls"], added["uftrace"]), 0.45)


def compare_memory(folder: str) -> None:
    print(f"\n{'calls':>14}{'target':>12}{'recorder':>12}{'session':>12}")
    for calls in (10**6, 10**9):
        runs = run_once([*weighed(f"{folder}/peak"), *record(f"{folder}/session", "--mode=calls"),
                         LOAD, "recursion", str(calls)])
        print(f"{calls:14,}{runs.get_figures('peak')[0] * 1024 / 1e6:9.1f} MB"
              f"{read_megabytes(f'{folder}/peak'):9.1f} MB"
              f"{Path(folder, 'session').stat().st_size / 1e3:9.1f} kB")


def run(folder: str, rounds: int) -> list[Row]:
    rows = [compare(folder, shape, rounds) for shape in SHAPES]
    compare_memory(folder)
    return rows
