"""Writes profiles byte by byte, as no honest program would, and runs hotwick-cli on them."""

import os
import resource
import struct
import subprocess
import sys
import zlib
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "layers"))
import tap  # noqa: E402

CLI = os.environ.get("HW_TEST_CLI", str(tap.ROOT / "build/src/cli/hotwick-cli"))
# A sanitizer needs far more address space than the cap, and more time.
SANITIZED = os.environ.get("HW_TEST_SANITIZE", "none") != "none"
EXPORTS = ["html", "folded", "svg", "speedscope", "callgrind", "pprof", "lcov", "hotwick"]
VIEWS = ["flat", "tree", "callers", "disassembly", "types", "events", "processes", "coverage"]
HEADER = b"\x89HOTWICK\r\n\x1a\n\1\0\0\0"
CHUNK_ROWS = 65536
COMMENT = 13  # pprof's field


def cli(*arguments, memory=4 * 10**9, **options):
    """Runs it within 20 s of CPU and `memory` bytes. It gives a result or says why not."""

    def cap():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if not SANITIZED:
            resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
            resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    options.setdefault("stdout", subprocess.PIPE)
    run = subprocess.run([CLI, *arguments], stderr=subprocess.PIPE, preexec_fn=cap, **options)
    said = run.stderr.decode(errors="replace")
    assert run.returncode == 0 or (run.returncode in (1, 2) and said.startswith("hotwick-cli: ")), (
        f"{arguments} ended with {run.returncode}: {said[:500]}"
    )
    run.said = said
    return run


def varint(value):
    coded = bytearray()
    while value > 127:
        coded.append(value & 127 | 128)
        value >>= 7
    return bytes(coded) + bytes([value])


def signed(value):
    return varint(value * 2 if value >= 0 else -value * 2 - 1)


def block(content):
    return varint(len(content)) + content


def chunk(kind, content, content_size=None):
    """Its zstd frame has raw blocks, which need no compressor."""
    frame = b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(content))
    for start in range(0, max(len(content), 1), 1 << 16):
        part = content[start:start + (1 << 16)]
        is_last = start + len(part) == len(content)
        frame += (len(part) << 3 | is_last).to_bytes(3, "little") + part
    head = kind + struct.pack("<II", len(frame), content_size or len(content))
    return head + struct.pack("<I", zlib.crc32(head + frame)) + frame


def table(kind, n_rows, columns):
    """`columns` maps a column's number to its value in the first row and its step from there."""
    chunks = []
    for first in range(0, n_rows, CHUNK_ROWS):
        count = min(n_rows - first, CHUNK_ROWS)
        content = varint(count) + varint(first) + varint(count)
        for number, (start, step) in columns.items():
            values = signed(start + first * step) + signed(step) * (count - 1)
            content += varint(number) + b"\1" + block(values)
        chunks.append(chunk(kind, content))
    return b"".join(chunks)


def session(name=b"f", depth=1, samples=1, weight=1, inlined=1, functions=1, threads=1, facts=b"",
            metric=b"cpu"):
    """One stack of `depth` frames, sampled at its `samples` deepest levels. Every text is `name`,
    unless there are several functions, which are numbered and take a level each."""
    distinct, wide = int(functions > 1), int(threads > 1)
    texts = [name, metric, b"gc"] + [b"f%d" % i for i in range(functions * distinct)]
    parts = [HEADER, chunk(b"INFO", b"\x0e" + block(signed(1)) + facts)]
    for first in range(0, len(texts), CHUNK_ROWS):
        some = texts[first:first + CHUNK_ROWS]
        parts.append(chunk(b"STRS", varint(first + 1) + b"\0".join(some) + b"\0"))
    chain = {3: (-1, 1)} if inlined > 1 else {0: (0, 1)}
    return b"".join(parts + [
        table(b"MODS", 1, {0: (1, 0), 1: (1, 0), 2: (1, 0), 3: (1, 0)}),
        table(b"FILS", 1, {0: (1, 0)}),
        table(b"FUNS", functions, {0: (1 + 3 * distinct, 1), 2: (0, 0), 3: (0, 0), 4: (1, 0)}),
        table(b"LOCS", max(inlined, functions), chain),
        table(b"FRMS", functions, {2: (inlined - 1, 1)}),
        table(b"STKS", depth, {0: (-1, 1), 1: (0, distinct)}),
        table(b"PRCS", 1, {0: (1, 0), 1: (1, 0)}),
        table(b"THRS", threads, {3: (1, 1), 4: (1, 0)}),
        table(b"METS", 1, {0: (2, 0), 1: (1, 0)}),
        table(b"SPNS", 1, {1: (5, 0), 3: (0, 0), 4: (3, 0), 5: (1, 0), 6: (1, 0)}),
        table(b"MSGS", 1, {1: (0, 0), 2: (1, 0)}),
        table(b"SMPS", samples, {0: (0, 1), 1: (0, wide), 2: (depth - 1, wide - 1), 3: (1, 0),
                                 16: (weight, 0)}),
        chunk(b"DONE", b""),
    ])


def text_fact(number, *texts):
    return varint(number) + block(b"".join(text + b"\0" for text in texts))


def field(number, content):
    """A protocol buffer's field that holds bytes or a message."""
    return varint(number << 3 | 2) + block(content)


def pprof(name=b"f", depth=1, weight=1):
    return (field(1, b"\x08\1\x10\2")
            + field(2, field(1, b"\1" * depth) + b"\x10" + varint(weight % 2**64))
            + field(4, b"\x08\1" + field(4, b"\x08\1")) + field(5, b"\x08\1\x10\3")
            + b"".join(field(6, text) for text in (b"", b"samples", b"count", name)))


def folded(name=b"f", depth=1, weight=1):
    return b";".join([name] * depth) + b" %s\n" % str(weight).encode()


def perf_script(name=b"f", depth=1, weight=1):
    return (b"app 5 1.0: %s cycles:\n" % str(weight).encode() + b"\t1 %s (/app)\n" % name * depth
            + b"\n")


def callgrind(name=b"f", depth=1, weight=1):
    cost = str(weight).encode()
    calls = (b"cfn=%d\ncalls=1 1\n1 %s\nfn=%d\n" % (i, cost, i) for i in range(1, depth))
    return b"events: Ir\nfn=%s\n%s1 %s\n" % (name, b"".join(calls), cost)


def speedscope(name=b"f", depth=1, weight=1):
    return (b'{"shared":{"frames":[{"name":"%s"}]},"profiles":[{"samples":[[%s]],"weights":[%s]}]}'
            % (name, b",".join([b"0"] * depth), str(weight).encode()))


def trace_events(name=b"f", depth=1, weight=1):
    event = b'{"ph":"X","name":"%s","ts":0,"dur":%s}' % (name, str(weight).encode())
    return b"[%s]" % b",".join([event] * depth)


def cpuprofile(name=b"f", depth=1, weight=1):
    return (b'{"head":' + b'{"functionName":"%s","children":[' % name * (depth - 1)
            + b'{"functionName":"%s","hitCount":%s}' % (name, str(weight).encode())
            + b"]}" * (depth - 1) + b"}")


# Each takes a name, a depth and a weight, and gives one sample.
MAKERS = [session, pprof, folded, perf_script, callgrind, speedscope, trace_events, cpuprofile]
