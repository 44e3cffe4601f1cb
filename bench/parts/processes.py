"""What recording adds to a script of many short processes."""

from .timing import (BUILD, DENY_PERF, TIMED, Row, compare_slowdowns, get_load_times, get_ratios,
                     perf_record, record)

COUNT = 1000
LOAD = ["sh", "-c", f"for i in $(seq {COUNT}); do /bin/true -I include -o $i.o $i.c; done"]


def run(folder: str, rounds: int) -> list[Row]:
    profilers: dict[str, list[str]] = {
        "bare": [],
        "The agent, only loaded": ["env", f"LD_PRELOAD={BUILD}/src/agent/libhotwick-agent.so"],
        "Hotwick": record(f"{folder}/session"),
        "Hotwick, perf denied": DENY_PERF + record(f"{folder}/session"),
        "Hotwick, kernel sampler": record(f"{folder}/session", "--sampler=kernel"),
        "perf --call-graph dwarf": perf_record(f"{folder}/perf", "--call-graph", "dwarf"),
    }
    commands = {name: prefix + TIMED + LOAD for name, prefix in profilers.items()}
    results = compare_slowdowns(f"{COUNT} short processes", commands, 3 * rounds)
    return [Row(f"{COUNT} short processes: time, of bare",
                get_ratios(get_load_times(results["Hotwick"]), get_load_times(results["bare"])),
                1.3, "×")]
