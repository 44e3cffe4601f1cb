#!/usr/bin/env python3
"""What a native function is, and whose."""

import functools
import tempfile
from pathlib import Path

import naming
import tap
from naming import ask, count

OWN = {"format_row()": 40, "core::grow()": 30, "pool::take()": 20,
       "std::hash<Key>::operator()(Key) const": 10, "constrained<int>(int)": 5}
scratch = tempfile.TemporaryDirectory(prefix="hotwick-own-code-")


@functools.cache
def record_cplusplus():
    """Returns a folder with the sessions "s", and "moved" of a source whose lines have."""
    folder = Path(scratch.name)
    naming.shell(folder, """cp -r "$P/borrows.cc" "$P/vendor" .; g++ -O1 -g borrows.cc -o app""")
    naming.record_allocations(folder, "./app")
    # The first lambda lands on the second's line.
    naming.shell(folder, "sed -i '1i //' borrows.cc; g++ -O1 -g borrows.cc -o app")
    naming.record_allocations(folder, "./app", session="moved")
    return folder


def count_own(*options):
    return count(record_cplusplus(), "--own-code", *options)


def test_standard_library(_):
    assert OWN.items() <= count_own().items(), count_own()
    assert [name for name in count_own() if "std::" in name and name not in OWN] == []
    kinds = {row["name"]: row["kind"] for row in ask(record_cplusplus(), "report", "s")["functions"]
             if row["module"] == "app" and row["name"].startswith("std::vector")}
    assert set(kinds.values()) == {"library"}, kinds


def test_corrections(_):
    for place in ["pool", "pool::", "vendor/", "./vendor", record_cplusplus() / "vendor"]:
        counts = count_own(f"--not-own={place}")
        assert counts["use_pool()"] == 20 and "pool::take()" not in counts, place
    assert count_own("--not-own=vendor/", "--own=pool")["pool::take()"] == 20
    assert count_own("--own=pool", "--not-own=app").keys() <= {"pool::take()", "[system code]"}
    assert count_own("--own=app") == count_own()
    assert "core::grow()" not in count_own("--own=std::vector")
    assert count_own("--own=libc.so.6")["strdup"] == count_own()["main"] == 1
    for place in ["poo", "vend/", "vendor", ""]:
        said = naming.run(record_cplusplus(), "report", "s", "--own=" + place, status=1).stderr
        assert f"“{place}”" in said


def test_other_tools_names(folder):
    (folder / "a.folded").write_text(
        "main;core::run();std::sort<int*>(int*, int*) 5\n"
        "main;<a::B as core::fmt::Debug>::fmt;<alloc::vec::Vec<T> as a::Show>::show 3\n"
        "main;<u8 as a::Show>::show;<&T as core::fmt::Debug>::fmt;core::ptr::read<a::B> 2\n")
    assert naming.run(folder, "export", "a.folded", "--format=folded", "--own-code").stdout == (
        "main;<a::B as core::fmt::Debug>::fmt 3\nmain;<u8 as a::Show>::show 2\n"
        "main;core::run() 5\n")


def test_return_types(folder):
    (folder / "a.folded").write_text(
        "main;std::string show<int>(int);char*& std::vector<char*>::emplace_back<int>(int) 5\n")
    assert naming.run(folder, "export", "a.folded", "--format=folded", "--own-code").stdout == (
        "main;std::string show<int>(int) 5\n")


def test_first_release(folder):
    """Its sessions have minor version 0, and std:: code as the program's own."""
    naming.run(record_cplusplus(), "export", "s", "--own=std", "--format=hotwick",
               "-o", folder / "s")
    assert "format_row()" not in count(folder, "--own-code")
    with open(folder / "s", "r+b") as session:
        session.seek(14)
        session.write(b"\0")
    assert count(folder, "--own-code") == count_own()


def list_changes(folder, before, after, part):
    rows = ask(folder, "diff", before, after, "--metric=allocations", "--own-code")["functions"]
    return sorted((row["self"]["before"], row["self"]["after"]) for row in rows
                  if part in row["name"])


def test_moved_lambdas(_):
    assert list_changes(record_cplusplus(), "s", "moved", "lambda") == [(3, 3), (7, 7)]


def test_lambdas_that_cannot_be_paired(folder):
    (folder / "a").write_text("main;f::{lambda at line 3} 1\nmain;f::{lambda at line 5} 2\n"
                              "main;g<(lambda at a.cc:9:1)> 4\n")
    (folder / "b").write_text("main;f::{lambda at line 8} 8\nmain;g<(lambda at a.cc:12:1)> 4\n")
    rows = ask(folder, "diff", "a", "b")["functions"]
    assert {row["name"]: (row["self"]["before"], row["self"]["after"]) for row in rows} == {
        "main": (0, 0), "f::{lambda}": (3, 8), "g<(lambda at a.cc:12:1)>": (4, 4)}


def test_rust(folder):
    naming.need("rustc")
    naming.shell(folder, """rustc -Copt-level=1 -g "$P/borrows.rs" -o app
                            cp app bare; strip --strip-debug bare""")
    naming.record_allocations(folder, "./app")
    naming.record_allocations(folder, "./bare", session="bare.hotwick")
    counts = count(folder, "--own-code")
    assert {"borrows::make_row": 40, "borrows::main::{closure#0}": 7,
            "borrows::main::{closure#1}": 3}.items() <= counts.items(), counts
    bare = count(folder, "--own-code", session="bare.hotwick", key="total")
    assert all(name.startswith(("borrows::", "main", "_start", "[")) for name in bare), bare
    changes = list_changes(folder, "bare.hotwick", "s", "main::{")
    assert changes in ([(10, 10)], [(3, 3), (7, 7)]), changes


def build_namesakes(folder, options):
    naming.shell(folder, f"""cp "$P/allocates.c" one.c; cp one.c two.c
        cc -O1 {options} -c one.c; cc -O1 {options} -DOTHER -c two.c; cc one.o two.o -o app""")


def test_namesakes(folder):
    for options, session in [("-g", "lines"), ("-g0", "names")]:
        build_namesakes(folder, options)
        naming.record_allocations(folder, "./app", session=session)
        counts = count(folder, "--own-code", session=session)
        assert (counts["tidy (one.c)"], counts["tidy (two.c)"]) == (10, 5), counts
        assert sum(count(folder, "--focus=tidy", session=session).values()) == 15
    assert list_changes(folder, "lines", "names", "tidy") == [(5, 5), (10, 10)]


def test_static_and_public_namesakes(folder):
    (folder / "a.c").write_text("void *malloc (unsigned long), *volatile p;\n"
                                "static void run (void) { p = malloc (1); }\n"
                                "void (*other) (void) = run;\n")
    (folder / "b.c").write_text("void *malloc (unsigned long), *volatile q;\n"
                                "extern void (*other) (void);\n"
                                "void run (void) { q = malloc (1); q = malloc (1); }\n"
                                "int main (void) { other (); run (); }\n")
    for files in ["a.c b.c", "b.c a.c"]:
        naming.shell(folder, f"cc -g {files} -o app")
        naming.record_allocations(folder, "./app")
        assert count(folder, "--own-code") == {"run (a.c)": 1, "run (b.c)": 2}


def test_inlined_marks(folder):
    build_namesakes(folder, "-g")
    naming.record_allocations(folder, "./app")
    for view, key in [("flat", "functions"), ("tree", "nodes")]:
        for option in ["--own-code", "--invert", "--group=thread"]:
            rows = ask(folder, "report", "s", "--view=" + view, option, "--focus=main")[key]
            assert {row["name"] for row in rows if row["inlined"]} == {"grab"}
        text = naming.run(folder, "report", "s", "--view=" + view, "--focus=main").stdout
        assert "grab  [app] (inlined)\n" in text and text.count("inlined") == 1


tap.run(test_standard_library, test_corrections, test_other_tools_names, test_first_release,
        test_moved_lambdas, test_lambdas_that_cannot_be_paired, test_rust, test_namesakes,
        test_static_and_public_namesakes, test_inlined_marks, test_return_types)
