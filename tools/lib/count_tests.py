"""Counts the test cases in Meson's logs, where Meson itself counts only programs.

Usage: count_tests.py LOG_FOLDER…. Says why cases were skipped. Fails if a case failed, or if there
were none.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

CASE = re.compile(r"^(not )?ok\b(.*)", re.MULTILINE)
DIRECTIVE = re.compile(r"(?<!\\)#\s*(SKIP|TODO)\s*(.*)", re.IGNORECASE)
PROGRAM_OUTCOMES = {"OK": "passed", "SKIP": "skipped", "EXPECTEDFAIL": "skipped"}


def count_program(result: str, output: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for negated, rest in CASE.findall(output):
        if DIRECTIVE.search(rest):
            counts["skipped"] += 1
        else:
            counts["failed" if negated else "passed"] += 1

    # A crash or a timeout leaves no line of its own, and a program that is not TAP has none at all.
    outcome = PROGRAM_OUTCOMES.get(result, "failed")
    if not counts or (outcome == "failed" and not counts["failed"]):
        counts[outcome] += 1
    return counts


def main() -> int:
    total: Counter[str] = Counter()
    reasons: Counter[str] = Counter()
    for log in (log for folder in sys.argv[1:] for log in Path(folder).glob("testlog*.json")):
        with log.open(encoding="utf-8", errors="replace") as lines:
            for program in map(json.loads, lines):
                output = program.get("stdout") or ""
                total += count_program(program["result"], output)
                reasons.update(reason for _, rest in CASE.findall(output)
                               for _, reason in DIRECTIVE.findall(rest))

    for reason, count in reasons.most_common():
        print(f"Skipped {count}: {reason or 'no reason given'}")
    print(f"{total['passed']} passed, {total['failed']} failed, {total['skipped']} skipped")
    return 1 if total["failed"] or not total else 0


if __name__ == "__main__":
    sys.exit(main())
