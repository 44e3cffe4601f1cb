"""What --events=async adds to a .NET program, for each resumption and at its start."""

import os
from statistics import median

from .managed import compile_dotnet
from .timing import (BUILD, TIMED, Row, Runs, compare_slowdowns, get_load_times, get_slowdowns,
                     record)

SOURCE = str(BUILD.parent / "bench/loads/async.cs")
N_BARE_RESUMPTIONS = 100000


def get_added_seconds(results: dict[str, Runs]) -> float:
    return (median(get_load_times(results["Hotwick, async"]))
            - median(get_load_times(results["Hotwick"])))


def run(folder: str, rounds: int) -> list[Row]:
    dotnet = os.environ.get("HW_TEST_DOTNET10")
    if not dotnet:
        print("\nThere is no .NET 10 SDK to measure.")
        return []

    program = [dotnet, compile_dotnet(dotnet, SOURCE, folder)]
    profilers: dict[str, list[str]] = {
        "bare": [],
        "Hotwick": record(f"{folder}/session"),
        "Hotwick, async": record(f"{folder}/session",
                                 "--events=jit,gc,exceptions,threads,pool,loads,async"),
        # The same events, with the stacks that its readers need.
        "EventPipe": ["env", "DOTNET_EnableEventPipe=1",
                      f"DOTNET_EventPipeOutputPath={folder}/trace.nettrace",
                      "DOTNET_EventPipeConfig=System.Threading.Tasks.TplEventSource:0x29:4"],
    }

    def compare(title: str, load: list[str]) -> dict[str, Runs]:
        return compare_slowdowns(
            title, {name: prefix + load for name, prefix in profilers.items()}, rounds)

    busy = compare("Async, 0.1 ms of work", [*program, "6000", "100000"])
    empty = compare("Async, no work", [*program, str(N_BARE_RESUMPTIONS), "0"])
    start = compare("Async, start to exit", [*TIMED, *program, "0", "0"])
    # The runtime's developers give 10% at 10,000 resumptions a second for these events.
    return [
        Row("Async events, 0.1 ms between awaits: slower than bare",
            get_slowdowns(busy, "Hotwick, async"), 10, "%"),
        Row("Async events: added to a resumption",
            1e6 * get_added_seconds(empty) / N_BARE_RESUMPTIONS, 10, "µs"),
        Row("Async events: added to a program's start", 1e3 * get_added_seconds(start), 100, "ms"),
    ]
