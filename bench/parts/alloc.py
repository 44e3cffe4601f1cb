"""What counting adds to a malloc/free pair, beside heaptrack."""

from statistics import median

from .timing import CAPPED, Row, built, ratio, record, run_in_turn, spread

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
    costs = {name: runs.get_figures("pair") for name, runs in results.items()}
    added = {name: [cost - median(costs["bare"]) for cost in values]
             for name, values in costs.items()}

    print(f"\n{title:26}{'a pair':>10}{'spread':>9}{'added':>10}{'all CPU':>10}")
    for name, runs in results.items():
        print(f"{name:26}{median(costs[name]):7.0f} ns{spread(costs[name]):8.1f}%"
              f"{median(added[name]):7.0f} ns{median(runs.cpu):8.2f} s")
    return Row(f"An allocation, {title}: of heaptrack's cost",
               ratio(added["Hotwick"], added["heaptrack"]), 0.5)


def run(folder: str, rounds: int) -> list[Row]:
    return [compare(folder, title, rounds) for title in LOADS]
