"""A Python program that is 30 functions deep, and makes calls and objects. Prints its time."""

import json
import re
import time
from typing import Any


def get_name(row: dict[str, Any]) -> str:
    name: str = row["name"]
    return name


def work() -> None:
    rows = [{"id": number, "name": f"row {number}"} for number in range(200)]
    for _ in range(3000):
        kept = [row for row in json.loads(json.dumps(rows)) if re.search(r"\d1$", row["name"])]
        sorted(rows + kept, key=get_name)


scope: dict[str, Any] = {"level_0": work}
for level in range(1, 31):
    exec(f"def level_{level}(): level_{level - 1}()", scope)
start = time.monotonic_ns()
scope["level_30"]()
print(time.monotonic_ns() - start)
