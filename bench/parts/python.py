"""The slowdown of a Python program that is sampled at 1 kHz, beside py-spy."""

import os

from .timing import BUILD, DENY_PERF, Row, compare_slowdowns, get_slowdowns, record

# It times itself, since py-spy has to start the interpreter directly.
LOAD = ["/usr/bin/python3", "-I", str(BUILD.parent / "bench/loads/interpreted.py")]


def run(folder: str, rounds: int) -> list[Row]:
    profilers: dict[str, list[str]] = {
        "bare": [],
        "Hotwick": record(f"{folder}/session"),
        "Hotwick, perf denied": DENY_PERF + record(f"{folder}/session"),
        "Hotwick, kernel sampler": record(f"{folder}/session", "--sampler=kernel"),
    }
    if spy := os.environ.get("HW_BENCH_PY_SPY"):
        # It prints among the load's output, and may fail for want of a child at the end.
        profilers["py-spy --native"] = [
            "sh", "-c", '"$@" | grep -x "[0-9][0-9]*"', "sh", spy, "record", "--native",
            "--rate=1000", "--format=raw", f"--output={folder}/spy", "--"]

    results = compare_slowdowns("Python, 30 frames deep",
                                {name: prefix + LOAD for name, prefix in profilers.items()},
                                2 * rounds)
    return [Row("Sampling Python: slower than bare", get_slowdowns(results, "Hotwick"), 10, "%")]
