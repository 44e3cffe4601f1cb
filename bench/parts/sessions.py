"""The size of a session for 10 s of steady work, beside perf's; and what an idle target yields."""

import json
from pathlib import Path

from .timing import BUILD, CLI, Row, built, perf_record, record, run_once

SECONDS = 10
PYTHON = """import json, re, time
while time.process_time() < SECONDS:
    text = json.dumps([{"name": f"item {i}", "size": i * i % 97} for i in range(500)], indent=1)
    sorted(json.loads(text), key=lambda item: item["size"])
    re.sub(r"item (\\d+)", r"\\1", text)
"""


def python_load(seconds: int) -> list[str]:
    return ["/usr/bin/python3", "-c", PYTHON.replace("SECONDS", str(seconds))]


def repeated(script: str, *arguments: str) -> list[str]:
    return ["bash", "-c", f"while ((SECONDS < {SECONDS})); do {script} > /dev/null || exit; done",
            *arguments]


LOADS = {
    "30 frames deep": repeated('"$0"', built("load-sampling")),
    "xz": repeated("xz -6 -c /usr/bin/python3"),
    "Python": python_load(SECONDS),
    "gcc": repeated('gcc -O2 -S -o - -I "$0/src" "$0/src/unwind/hw-cfa.c"', str(BUILD.parent)),
}


def count_samples(path: str) -> int:
    return int(json.loads(run_once([CLI, "info", "--json", path]).outputs[0])["samples"])


def count_perf_samples(path: str) -> int:
    return len(run_once(["perf", "script", "-G", "-F", "tid", "-i", path]).outputs[0].split())


def count_idle_samples(path: str) -> int:
    """Those of the 3 s that follow the first of a sleep."""
    run_once([*record(path), "sleep", "4"])
    folded = run_once(["sh", "-c", '"$@"; [ $? -le 1 ]', "sh", CLI, "export", path,
                       "--format=folded", "--metric=samples", "--from=1", "--to=3.9"]).outputs[0]
    return sum(int(line.split()[-1]) for line in folded.splitlines())


def run(folder: str, _rounds: int) -> list[Row]:
    ours, theirs = f"{folder}/session", f"{folder}/perf"
    rows = []

    print(f"\n{'Bytes a sample':26}{'samples':>9}{'Hotwick':>9}{'perf with DWARF':>17}")
    for title, load in LOADS.items():
        run_once(record(ours) + load)
        run_once(perf_record(theirs, "--call-graph", "dwarf") + load)
        size = Path(ours).stat().st_size / count_samples(ours)
        print(f"{title:26}{count_samples(ours):9,}{size:9.1f}"
              f"{Path(theirs).stat().st_size / count_perf_samples(theirs):17,.0f}")
        rows.append(Row(f"Session size, {title}: for each sample", size, 16, "bytes"))
    return [*rows, Row("An idle target: samples", count_idle_samples(ours), 0)]
