"""What recording adds to each of many short processes."""

from statistics import median

from .timing import DENY_PERF, TIMED, Row, compare_slowdowns, get_load_times, record

COUNT = 500
LOAD = ["sh", "-c", f"for i in $(seq {COUNT}); do /bin/true -I include -o $i.o $i.c; done"]


def run(folder: str, rounds: int) -> list[Row]:
    profilers: dict[str, list[str]] = {
        "bare": [],
        "Hotwick": record(f"{folder}/session"),
        "Hotwick, perf denied": DENY_PERF + record(f"{folder}/session"),
        "Hotwick, kernel sampler": record(f"{folder}/session", "--sampler=kernel"),
    }
    commands = {name: prefix + TIMED + LOAD for name, prefix in profilers.items()}
    results = compare_slowdowns(f"{COUNT} short processes", commands, rounds)
    added = median(get_load_times(results["Hotwick"])) - median(get_load_times(results["bare"]))
    return [Row("Recording a short process: time added", 1000 * added / COUNT, 1, "ms")]
