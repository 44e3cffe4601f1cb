"""Rewrites a compilation database for clang-tidy, from stdin to stdout.

Each file is listed once, however often it is built, and without the options that only GCC knows.
"""

import json
import os
import re
import shlex
import sys

GCC_OPTION = re.compile(r"-W|-f(?!PI|pi|exceptions|openmp)|-m(?!32|64|avx|sse|arch)|-g|--param")


def main() -> None:
    entries = {}
    for entry in reversed(json.load(sys.stdin)):
        words = [word for word in shlex.split(entry["command"]) if not GCC_OPTION.match(word)]
        path = os.path.normpath(os.path.join(entry["directory"], entry["file"]))
        entries[path] = {"directory": entry["directory"], "file": path, "arguments": words + ["-w"]}
    json.dump(list(entries.values()), sys.stdout)


if __name__ == "__main__":
    main()
