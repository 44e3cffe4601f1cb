"""The cost of a mark, and what a program that sends none pays for a call that the agent wraps."""

from .timing import Row, built, compare_costs, record, run_in_turn


def run(folder: str, rounds: int) -> list[Row]:
    load = [built("load-marks")]
    results = run_in_turn({"bare": load, "Hotwick": record(f"{folder}/session") + load}, rounds)
    compare_costs("sysprof_collector_mark()", results, "mark", decimals=1)
    compare_costs("sched_getcpu(), no marks", results, "call", decimals=1)
    return [Row("A mark, in all", results["Hotwick"].get_figures("mark"), 200, "ns")]
