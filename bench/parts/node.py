"""The slowdown of sampling Node.js at 1 kHz, beside its own profiler."""

from .timing import BUILD, DENY_PERF, TIMED, Row, compare_slowdowns, get_slowdowns, record

LOAD = str(BUILD.parent / "bench/loads/node.js")


def run(folder: str, rounds: int) -> list[Row]:
    load = [*TIMED, "node", LOAD]
    commands = {
        "bare": load,
        "Hotwick": record(f"{folder}/session") + load,
        "Hotwick, perf denied": DENY_PERF + record(f"{folder}/session") + load,
        "node --cpu-prof": [*TIMED, "node", "--cpu-prof", f"--cpu-prof-dir={folder}", LOAD],
    }
    results = compare_slowdowns("Node.js", commands, 2 * rounds)
    return [Row("Sampling Node.js: slower than bare", get_slowdowns(results, "Hotwick"), 10, "%")]
