#!/usr/bin/env python3
"""Cut, bit-flipped and extreme files of every format give a result or a message, within the time
and memory that files.cli() allows. With --full, it tries many more and far larger files, through
every command, and takes some minutes."""

import gzip
import json
import random
import subprocess
import sys

import files
from files import cli, tap

FULL = "--full" in sys.argv
MIB = 1 << 20
MAX_DEPTH = 1 << 20


def save(folder, content):
    path = folder / "profile"
    path.write_bytes(content)
    return path


def list_commands(path):
    queries = [[], ["--invert"], ["--fold-recursion"], ["--group=thread"]]
    return ([["info", path], ["info", path, "--json"], ["diff", path, path]]
            + [["report", path, "--view=" + view] for view in files.VIEWS]
            + [["report", path, "--view=tree", "--json", *query] for query in queries]
            + [["export", path, "--format=" + name] for name in files.EXPORTS]
            + [["export", path, "--format=pprof", *query] for query in queries[1:]])


def run_all(path):
    for command in list_commands(path):
        cli(*command, stdout=subprocess.DEVNULL)


def get_total(run):
    report = json.loads(run.stdout)
    return report["total"] / 10 ** report["decimals"]


def report(path):
    return cli("report", path, "--json", "--limit=1")


def assert_refused(part, *command):
    run = cli(*command)
    assert run.returncode == 1 and part in run.said, f"“{part}” is not in: {run.said[:500]}"


def test_damage(folder):
    """Where there is a checksum or a closing bracket, damage that changes the total is reported."""
    rand = random.Random(1)
    for make in files.MAKERS:
        plain = make(depth=3, weight=123456)
        total = get_total(report(save(folder, plain)))
        for turn in range(300 if FULL else 12):
            is_packed, is_cut = turn % 2, turn % 4 > 1
            content = bytearray(gzip.compress(plain, mtime=0) if is_packed else plain)
            place = rand.randrange(len(content))
            if is_cut:
                del content[place:]
            else:
                content[place] ^= 1 << rand.randrange(8)
            path = save(folder, content)
            run = report(path)
            if is_packed or make is files.session or (is_cut and plain[0] in b"[{"):
                assert run.said or get_total(run) == total, (make.__name__, content)
            cli(*rand.choice(list_commands(path)))


def test_depth(folder):
    for make in files.MAKERS if FULL else [files.folded, files.session]:
        assert_refused("limit of 1048576 frames", "info", save(folder, make(depth=MAX_DEPTH + 1)))
        path = save(folder, make(depth=MAX_DEPTH, weight=7))
        assert get_total(report(path)) == (7000 if make is files.trace_events else 7)
        if FULL and make is files.folded:
            run_all(path)


def test_names(folder):
    for make in files.MAKERS:
        for length in (MIB - 100, MIB + 1):
            content = make(name=b"n" * length)
            # A file is recognised by its start.
            if make in (files.folded, files.perf_script):
                content = make(depth=2) * 2 + content
            path = save(folder, content)
            if length > MIB:
                assert_refused("limit of 1 MiB", "info", path)
            else:
                assert b"n" * length in cli("report", path).stdout, make.__name__

    # These try the code that shortens a name.
    for unit in (b"<", b">", b"(", b"()", b"a::", b"a.", b"<a>", b"operator<", b" ", b"[", b"\1"):
        path = save(folder, files.session(name=unit * (MIB // len(unit) // (1 if FULL else 8))))
        assert cli("export", path, "--format=svg").returncode == 0

    name = b"n" * (MIB - 100)
    for many in [
        files.session(name) + files.table(b"FUNS", 2000, {0: (1, 0)}),
        files.callgrind() + b"fl=(1) %s\n" % name + b"fl=(1)\n" * 10**6,
        files.pprof(name) + files.field(files.COMMENT, b"\3" * 10**6),
    ]:
        assert_refused("limit of 1 GiB", "info", save(folder, many))


def test_weights(folder):
    """None of these may pass for an ordinary number."""
    for make in files.MAKERS:
        is_binary = make in (files.session, files.pprof)
        for weight in [-5, -2**63] if is_binary else [-5, "nan", "inf", "1e999", 2**64, -2**64]:
            content = make(depth=2, weight=weight)
            if make in (files.folded, files.perf_script):
                content = make(depth=2) + content
            assert report(save(folder, content)).said, (make.__name__, weight)


def test_sums(folder):
    large = 2**62 + 1
    for make in (files.folded, files.perf_script, files.callgrind):
        assert_refused("64 bits", "report", save(folder, make(depth=2, weight=large) * 2))
    assert "damaged" in report(save(folder, files.session(depth=2, samples=2, weight=large))).said

    before, after = folder / "before", folder / "after"
    before.write_bytes(b"a;b %d\n" % -(2**63 - 1))
    after.write_bytes(b"a;b %d\n" % (2**63 - 1))
    assert_refused("differ by more than 64 bits", "diff", before, after)
    assert cli("diff", after, after).returncode == 0
    before.write_bytes(b"a;b 0.5\n")
    assert_refused("too large", "diff", before, after)

    spans = files.table(b"SPNS", 5, {0: (-2**60, 0), 1: (2**60, 0)})
    assert_refused("64 bits", "report", save(folder, files.session() + spans), "--view=events")


def test_counts(folder):
    """A count in a header is not believed, and nothing is allocated for it."""
    huge = files.varint(2**40)
    for content, part in [
        (files.HEADER + files.chunk(b"STRS", b"\1f\0", 2**32 - 1), "limit of 64 MiB"),
        (files.HEADER + files.chunk(b"STRS", b"\1f\0", MIB), "256 times"),
        (files.HEADER + files.chunk(b"SMPS", huge + b"\0" + huge), "damaged at offset 16"),
        (files.pprof() + b"\x12" + huge, "damaged or cut short"),
        (files.pprof() + files.field(1, b"") * 1024, "limit of 1024"),
        (b'{"profiles":[' + b"{}," * 10**6 + b"{}]}", "threads than the limit of 1 million"),
        (files.pprof(depth=9 * MIB), "limit of 8 MiB"),
    ]:
        run = cli("info", save(folder, content), memory=500 * MIB)
        assert part in run.said + run.stdout.decode(), part


def compress(content):
    return subprocess.run(["zstd"], input=content, stdout=subprocess.PIPE, check=True).stdout


def repeat(folder, head, unit, size, pack=bytes):
    path = folder / "endless"
    piece = pack(unit * (MIB // len(unit)))
    with path.open("wb") as output:
        output.write(pack(head))
        for _ in range(size // MIB):
            output.write(piece)
    return path


# What starts each format, and what can then go on for ever.
ENDLESS = [
    (b"a;b 1\na;b 1\n", b"x"),
    (b'{"profiles":[],"x":"', b"x"),
    (b'{"profiles":[],"x":', b"["),
    (b"a;b 1\na;b 1\n", b"a;"),
    (b"a;b 1\na;b 1\n[", b"; "),
    (b"", b"a;b 1\n"),
    (b"a;b 1\na;b 1\n", b"\n"),
    (files.perf_script(), b"x"),
    (files.perf_script()[:-1], b"\t1 f (/app)\n"),
    (files.callgrind() + b"events:", b" a"),
    (files.pprof(), files.field(2, b"\x08\1\x10\1")),
    (files.pprof(), files.field(1, b"")),
    (b'{"profiles":[{"samples":[[', b"0,"),
    (b'{"profiles":[', b"{},"),
    (b'{"timeDeltas":[', b"1,"),
    (b'{"head":{"functionName":"f","children":[', b'{"children":['),
    (b"[", b'{"ph":"B","ts":0},'),
    (files.HEADER, files.chunk(b"DONE", b"")),
]
# Small, sound parts, of which a file may have only so many: a start, the part and the limit. The
# first takes the least time.
COUNTED = [
    (files.pprof(), files.field(6, b""), "records than the limit of 10 million"),
    (files.pprof(), files.field(2, b"\x08\1\x10\1"), "records than"),
    (files.pprof(), files.field(2, b"\x08\1\x10\1" + files.field(3, b"") * 100), "records than"),
    (b'{"timeDeltas":[', b"1,", "records than"),
    (b'{"timeDeltas":[],"samples":[', b"1,", "records than"),
    (b'{"timeDeltas":[],"nodes":[', b"{},", "records than"),
    (b'{"timeDeltas":[],"nodes":[{"children":[', b"1,", "records than"),
    (b'{"head":{"functionName":"f","children":[', b"{},", "records than"),
    (b"[", b'{"ph":"B","ts":0},', "records than"),
    (b'{"shared":{"frames":[', b"{},", "records than"),
    (b'{"profiles":[{"samples":[', b"[],", "records than"),
    (b'{"profiles":[{"weights":[', b"1,", "records than"),
    (b'{"profiles":[{"events":[', b'{"type":"C","at":0},', "records than"),
    (b"", b"a;b 1\n", "lines than the limit of 30 million"),
    (b"a;b 1\na;b 1\n", b"\n", "lines than"),
    (files.callgrind(), b"1 1\n", "lines than"),
    (files.perf_script() * 2, b"a 5 1.0: 1 c:\n", "lines than"),
    (b'{"timeDeltas":[],', b'"":0,', "values than the limit of 300 million"),
    (files.perf_script() * 2, b"\n", "values than"),
    (b'{"profiles":[{"samples":[', b"[%s0]," % (b"0," * 40), "values than"),
    (files.pprof(), files.field(2, files.field(1, b"\1" * 100) + b"\x10\1"), "values than"),
]
# Parts that all differ by the number at #: a start, the part, and the limit's size and name.
NUMBERED = [
    (files.perf_script() * 2, b"a # 1.0: 1 c:\n", 1, "threads"),
    (b"[", b'{"ph":"X","ts":0,"dur":1,"pid":#},', 1, "threads"),
    (files.callgrind(), b"thread: #\nfn=f\n1 1\n", 1, "threads"),
    (b"", b"f# 1\n", 2, "functions"),
    (b"[", b'{"ph":"X","ts":#,"dur":1,"name":"#"},', 2, "functions"),
    (files.perf_script() * 2, b"a 5 1.0: 1 c:\n\t1 f# (/app)\n\n", 2, "functions"),
    (files.callgrind(), b"fn=#\n1 1\n", 2, "functions"),
    (files.callgrind(), b"# 1\n", 5, "source lines"),
    (files.perf_script() * 2, b"a 5 1.0: 1 c:\n\t1 f+0x# (/app)\n\n", 5, "source lines"),
]


def test_bombs(folder):
    for head, unit in ENDLESS if FULL else ENDLESS[:1]:
        run = cli("info", repeat(folder, head, unit, (4096 if FULL else 100) * MIB, compress))
        assert run.returncode == 1 and "limit" in run.said, (head, unit, run.said)

    content = files.folded(depth=2)
    for _ in range(5):
        assert get_total(report(save(folder, content))) == 1
        content = gzip.compress(content)
    assert_refused("layers than the limit of 4", "info", save(folder, content))


def test_long_lines(folder):
    if FULL:
        for head, unit in ENDLESS:
            cli("info", repeat(folder, head, unit, 1024 * MIB))
        assert_refused("limit of 256 MiB", "info", repeat(folder, *ENDLESS[0], 300 * MIB))
    assert_refused("limit of 64 MiB", "info", repeat(folder, *ENDLESS[1], 72 * MIB))
    assert_refused("limit of 4194304 levels", "info", repeat(folder, *ENDLESS[2], 5 * MIB))
    assert get_total(report(save(folder, b"a;b 1\na;b 1\n[" + b"; " * 400000 + b"] 1"))) == 3


def test_many_parts(folder):
    for head, unit, limit in COUNTED if FULL else COUNTED[:1]:
        assert_refused(limit, "info", repeat(folder, head, unit, (1024 if FULL else 40) * MIB))


def number(folder, head, unit, count):
    path = folder / "numbered"
    with path.open("wb") as output:
        output.write(head)
        output.writelines(unit.replace(b"#", b"%d" % (i * 2654435761 % 1000000007))
                          for i in range(count))
    return path


def test_different_parts(folder):
    for head, unit, millions, what in NUMBERED if FULL else NUMBERED[:1]:
        path = number(folder, head, unit, millions * 10**6 + 1)
        assert_refused(f"{what} than the limit of {millions} million", "info", path)
        if FULL:
            assert report(number(folder, head, unit, millions * 10**6 - 100)).returncode == 0, unit

    for count in [10**7, 10**7 - 5000] if FULL else []:
        pairs = (divmod(i * 2654435761 % 9999991, 4000) for i in range(count))
        run = report(save(folder, b"".join(b"%d;f%d 1\n" % pair for pair in pairs)))
        assert "10 million nodes" in run.said if count == 10**7 else get_total(run) == count


def test_large_results(folder):
    """A small session can stand for terabytes."""
    path = save(folder, files.session(depth=100000, samples=100000))
    assert_refused("limit of 4 GiB", "export", path, "--format=folded")
    for name in ("pprof", "speedscope"):
        assert_refused("limit of 250 million", "export", path, "--format=" + name)
    assert_refused("limit is 100 million", "export", path, "--format=hotwick", "--invert")
    assert cli("export", path, "--format=folded", "--fold-recursion").stdout == b"f 100000\n"

    path = save(folder, files.session(depth=100000, inlined=100000))
    assert_refused("over 100000000", "report", path)
    assert_refused("limit of 25 million", "export", path, "--format=callgrind")

    path = save(folder, files.session(name=b"n" * 100000, depth=100000))
    assert_refused("limit of 1 GiB", "report", path, "--view=tree")
    assert_refused("128 MiB of names", "export", path, "--format=svg")
    assert cli("report", path, "--view=tree", "--limit=3").returncode == 0

    if FULL:
        path = save(folder, files.session(depth=100000, functions=100000))
        assert_refused("2 billion comparisons", "report", path, "--fold-recursion")

    million = 10**6
    for shape in [
        dict(depth=million, samples=million),
        dict(depth=million, samples=million, functions=million),
        dict(depth=million, samples=million, threads=million),
        dict(depth=9000, inlined=9000),
        dict(depth=million, name=b"n" * MIB),
    ] if FULL else []:
        run_all(save(folder, files.session(**shape)))


def test_no_memory(folder):
    path = save(folder, files.session(depth=9000, inlined=9000))
    output = folder / "report"
    for command in (["report", path, "-o", output], ["info", path], ["diff", path, path],
                    ["export", path, "--format=folded", "-o", output]):
        run = cli(*command, memory=300 * MIB)
        assert run.returncode == 1 and "not enough memory" in run.said
    assert list(folder.iterdir()) == [path]


def test_view(folder):
    """The window would overflow its stack on the second."""
    for view, is_kept in [(b'{"a":[]}', True), (b"[" * MIB, False)]:
        path = save(folder, files.session(facts=files.text_fact(5, view)))
        saved = cli("export", path, "--format=hotwick").stdout
        plain = cli("export", save(folder, files.session()), "--format=hotwick").stdout
        assert (saved != plain) == is_kept


TESTS = [test_damage, test_depth, test_names, test_weights, test_sums, test_counts, test_bombs,
         test_long_lines, test_many_parts, test_different_parts, test_large_results, test_view]
if not files.SANITIZED:
    TESTS.append(test_no_memory)
tap.run(*([test for test in TESTS if test.__name__ in sys.argv] or TESTS))
