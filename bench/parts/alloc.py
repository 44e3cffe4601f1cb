"""What counting adds to a malloc/free pair, beside heaptrack."""

from .timing import CAPPED, Row, built, compare_costs, get_ratios, record, run_in_turn

# Stacks, sizes, live blocks and threads.
LOADS = {
    "1 stack": "1 1 1 1",
    "4,096 stacks": "4096 1 1 1",
    "4,096 stacks, 262,144 live": "4096 1 262144 1",
    "4,096 stacks, 2 threads": "4096 1 1 2",
}


def compare(folder: str, title: str, rounds: int) -> Row:
    profilers: dict[str, list[str]] = {
        "bare": [],
        "Hotwick": record(f"{folder}/session", "--mode=alloc"),
        "Hotwick, every 64 KiB":
            record(f"{folder}/session", "--mode=alloc", "--alloc-interval=65536"),
        "heaptrack": [*CAPPED, "heaptrack", "-o", f"{folder}/heaptrack"],
    }
    load = [built("load-alloc"), *LOADS[title].split()]
    results = run_in_turn({name: prefix + load for name, prefix in profilers.items()}, rounds)
    added = compare_costs(title, results, "pair", decimals=0)
    return Row(f"An allocation, {title}: of heaptrack's cost",
               get_ratios(added["Hotwick"], added["heaptrack"]),
               0.25 if "threads" in title else 0.5)


def run(folder: str, rounds: int) -> list[Row]:
    return [compare(folder, title, rounds) for title in LOADS]
