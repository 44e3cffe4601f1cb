"""Rewrites a compilation database for clang-tidy, from stdin to stdout.

    tidy_commands.py CLANG FOLDER FILE...

Each file is listed once, however often it is built, and without the options that only GCC knows.
Reading GTK's headers is half of clang-tidy's work on a file of the window, so where several FILEs
can share them, CLANG precompiles them in FOLDER.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict

GCC_OPTION = re.compile(r"-W|-f(?!PI|pi|exceptions|openmp)|-m(?!32|64|avx|sse|arch)|-g|--param")
# The options that bear on how a system header is read.
HEADER_OPTION = re.compile(r"-[DOfm]|-isystem|-std|-pthread")
GTK_HEADER = "src/ui/pch/hw-gtk-pch.h"
MIN_TO_SHARE = 3


def precompile(clang: str, folder: str, commands: list[list[str]]) -> None:
    """Adds to each command that can use a precompiled header."""
    groups = defaultdict(list)
    for words in commands:
        if any("libadwaita" in word for word in words):
            groups[tuple(sorted(set(filter(HEADER_OPTION.match, words))))].append(words)

    for number, group in enumerate(groups.values()):
        if len(group) >= MIN_TO_SHARE:
            path = os.path.join(folder, f"gtk-{number}.pch")
            subprocess.run([clang, *filter(HEADER_OPTION.match, group[0]), "-w", "-x", "c-header",
                            GTK_HEADER, "-o", path], check=True)
            for words in group:
                words += ["-include-pch", path]


def main() -> None:
    clang, folder, *files = sys.argv[1:]
    entries = {}
    for entry in reversed(json.load(sys.stdin)):
        command = re.sub(r" -include \S+-pch\.h", "", entry["command"])
        words = [word for word in shlex.split(command) if not GCC_OPTION.match(word)]
        path = os.path.normpath(os.path.join(entry["directory"], entry["file"]))
        entries[path] = {"directory": entry["directory"], "file": path, "arguments": words + ["-w"]}

    paths = {os.path.abspath(file) for file in files} & entries.keys()
    precompile(clang, folder, [entries[path]["arguments"] for path in paths])
    json.dump(list(entries.values()), sys.stdout)


if __name__ == "__main__":
    main()
