#!/usr/bin/env python3
"""Fails on an include that points up the layers of src/, on folders that include each other, and on
a type name that means two things."""

import re
import shutil
from collections import defaultdict, deque

import tap

INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', re.MULTILINE)
GLIB = re.compile(r"(glib|gio|gobject|gmodule|json-glib)\b")
GTK = re.compile(r"(gtk|gdk|gsk|adwaita|gtksourceview)\b")

LIBC_ONLY = {"wire", "unwind", "agent", "launch", "rights"}
INDEPENDENT = {"engine/symbols", "engine/store", "engine/query"}

# A table lists what the subfolders beside it provide, and they use its folder in turn. Only these
# files may close such a circle, and only by including from a subfolder directly below them.
TABLES = {
    "cli/hw-command-report.c",
    "engine/formats/hw-formats.c",
}

COMMENT_OR_LITERAL = re.compile(r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""",
                                re.DOTALL)
BODY = re.compile(r"\{[^{}]*\}")
TAGGED_BODY = re.compile(r"\b(?:struct|union|enum)\s+(\w+)\s*\{")
TYPEDEF = re.compile(r"\btypedef\b([^;]*);")
TAG = re.compile(r"\s*(?:struct|union|enum)\s+(\w+)\s*@?\s*\w+\s*")
GOBJECT = re.compile(r"\bG_DECLARE_(?:\w+_TYPE|INTERFACE)\s*\(\s*(Hw\w+)")


def list_sources(src):
    return sorted(src.rglob("*.[chS]"))


def list_includes(path, src):
    """Yields each name as it is written, and the file that it would be in the tree."""
    for name in INCLUDE.findall(path.read_text(encoding="utf-8")):
        beside = path.parent / name
        yield name, (beside if beside.exists() or name.startswith("..") else src / name).resolve()


def layer_of(path, src, order):
    return next((layer for layer in order if path.is_relative_to(src / layer)), None)


def judge(layer, name, target, order):
    """Says what is wrong with including `name`, which is in layer `target` or in none."""
    if target is None:
        if GTK.match(name) and layer != "ui":
            return "only ui may use GTK"
        if GLIB.match(name) and layer in LIBC_ONLY:
            return f"{layer} may not use GLib"
    elif order.index(target) > order.index(layer):
        return f"{target} comes after {layer} in src/meson.build"
    elif target != layer and {target, layer} <= INDEPENDENT:
        return f"{layer} and {target} stand apart"
    elif layer == "engine/model" and target == "engine/base":
        return "the model includes no sibling"
    return None


def find_faults(src):
    order = re.findall(r"^\s*subdir\('(.+)'\)", (src / "meson.build").read_text(), re.MULTILINE)
    for path in list_sources(src):
        layer = layer_of(path, src, order)
        if layer is None:
            yield f"{path.relative_to(src)}: in no layer of src/meson.build"
            continue
        for name, header in list_includes(path, src):
            fault = judge(layer, name, layer_of(header, src, order), order)
            if fault:
                yield f"{path.relative_to(src)}: includes {name}, but {fault}"


def map_folders(src, tables):
    """Returns, for each folder and each other that it uses, the includes that do so."""
    uses = defaultdict(lambda: defaultdict(list))
    for path in list_sources(src):
        is_table = str(path.relative_to(src)) in tables
        for name, header in list_includes(path, src):
            if not header.is_file() or header.parent == path.parent:
                continue
            if not (is_table and header.parent.parent == path.parent):
                uses[path.parent][header.parent].append(f"{path.relative_to(src)} includes {name}")
    return uses


def find_way_back(uses, start, first):
    """Returns the folders of the shortest circle that leaves `start` for `first`, or None."""
    ways = deque([[start, first]])
    seen = {first}
    while ways:
        way = ways.popleft()
        if way[-1] == start:
            return way
        for folder in sorted(uses.get(way[-1], {}).keys() - seen):
            seen.add(folder)
            ways.append(way + [folder])
    return None


def find_cycles(src, tables):
    uses = map_folders(src, tables)
    reported = set()
    for start in sorted(uses):
        for first in sorted(uses[start]):
            way = find_way_back(uses, start, first)
            if way and frozenset(way) not in reported:
                reported.add(frozenset(way))
                steps = [uses[a][b] for a, b in zip(way, way[1:])]
                yield " -> ".join(str(folder.relative_to(src)) for folder in way) + "".join(
                    f"\n    {step[0]} (1 of {len(step)})" for step in steps)


def list_typedefs(code):
    """Yields each name, with its tag if it is plainly a name for a tagged type."""
    for match in GOBJECT.finditer(code):
        yield match[1], "_" + match[1]
    for start in re.finditer(r"\btypedef\b", code):
        rest = code[start.start():]
        while "{" in rest.partition(";")[0] and BODY.search(rest):
            rest = BODY.sub("@", rest, count=1)
        typedef = TYPEDEF.match(rest)
        if typedef is None:
            continue
        tag = TAG.fullmatch(typedef[1])
        text = re.sub(r"\[[^]]*\]|__attribute__\s*\(\(.*?\)\)+", "", typedef[1])
        function = re.search(r"\(\s*\*\s*(\w+)\s*\)|(\w+)\s*\((?!\s*\*)", text)
        names = [function[1] or function[2]] if function else re.findall(r"(\w+)\s*(?:,|$)", text)
        for name in names:
            yield name, tag and tag[1]


def find_names_used_twice(src):
    """A typedef of a tag stands for the bodies of that tag, so forward declarations add nothing."""
    bodies = defaultdict(set)
    typedefs = defaultdict(list)
    for path in list_sources(src):
        file = str(path.relative_to(src))
        code = COMMENT_OR_LITERAL.sub(" ", path.read_text(encoding="utf-8"))
        for tag in TAGGED_BODY.findall(code):
            bodies[tag].add(file)
        for name, tag in list_typedefs(code):
            if name.startswith("Hw"):
                typedefs[name].append((file, tag))

    for name, places in sorted(typedefs.items()):
        meanings = set()
        for file, tag in places:
            meanings |= (bodies[tag] or {f"the tag {tag}"}) if tag else {file}
        if len(meanings) > 1:
            yield f"{name} is defined by each of {', '.join(sorted(meanings))}"


def includes_point_down(_folder):
    faults = list(find_faults(tap.ROOT / "src"))
    assert not faults, "\n".join(faults)


def folders_form_no_cycle(_folder):
    src = tap.ROOT / "src"
    faults = list(find_cycles(src, TABLES))
    assert not faults, "\n".join(faults)


def each_table_needs_its_exemption(_folder):
    src = tap.ROOT / "src"
    uses = map_folders(src, set())
    for table in sorted(TABLES):
        path = src / table
        assert path.suffix == ".c" and path.is_file(), f"{table} is not a C file"
        listed = {header.parent for _, header in list_includes(path, src)}
        assert any(folder.parent == path.parent and find_way_back(uses, path.parent, folder)
                   for folder in listed), f"{table} closes no circle"


def type_names_mean_one_thing(_folder):
    faults = list(find_names_used_twice(tap.ROOT / "src"))
    assert not faults, "\n".join(faults)


def planted_faults_are_caught(folder):
    src = folder.resolve()
    shutil.copy(tap.ROOT / "src/meson.build", src)
    for name, header, allowed in [
        ("engine/query/a.c", '"engine/model/x.h"', True),
        ("engine/formats/a.c", '"engine/store/x.h"', True),
        ("ui/views/a.c", "<gtk/gtk.h>", True),
        ("cli/a.c", "<gio/gio.h>", True),
        ("engine/model/a.h", '"engine/query/x.h"', False),
        ("engine/model/a.h", '"engine/base/x.h"', False),
        ("engine/model/a.c", '"../store/x.h"', False),
        ("engine/query/a.c", '"engine/store/x.h"', False),
        ("engine/store/a.c", "<engine/symbols/x.h>", False),
        ("engine/session/a.c", "<adwaita.h>", False),
        ("cli/a.c", "<gtk/gtk.h>", False),
        ("cli/a.c", '"ui/x.h"', False),
        ("agent/core/a.c", "<glib.h>", False),
        ("launch/a.c", "<glib/gi18n.h>", False),
        ("wire/a.h", '"unwind/x.h"', False),
        ("stray/a.c", "<stdio.h>", False),
    ]:
        tap.write(src / name, f"#include {header}\n")
        assert len(list(find_faults(src))) == (0 if allowed else 1), (name, header)
        (src / name).unlink()


def planted_cycles_are_caught(folder):
    for number, (includes, n_cycles) in enumerate([
        ("a/x.c>b/x.h b/x.c>c/x.h a/y.c>c/x.h a/x.h>a/y.h", 0),
        ("a/x.c>b/x.h b/x.c>a/x.h", 1),
        ("a/x.c>b/x.h b/x.c>c/x.h c/x.c>a/x.h", 1),
        ("a/s/x.c>../t/x.h a/t/x.c>../s/x.h", 1),
        ("a/x.c>a/s/x.h a/s/x.c>a/x.h", 1),
        ("a/table.c>a/s/x.h a/s/x.c>a/x.h", 0),
        ("a/table.h>a/s/x.h a/s/x.c>a/x.h", 1),
        ("a/table.c>a/s/x.h a/x.c>a/s/x.h a/s/x.c>a/x.h", 1),
        ("a/table.c>b/x.h b/x.c>a/x.h", 1),
        ("a/table.c>a/s/t/x.h a/s/t/x.c>a/x.h", 1),
        ("a/table.c>a/s/x.h a/s/x.c>a/t/x.h a/t/x.c>a/s/x.h", 1),
        ("b/table.c>b/s/x.h b/s/x.c>b/x.h", 1),
    ]):
        src = folder.resolve() / str(number)
        for name, header in (include.split(">") for include in includes.split()):
            tap.write(src / name, f'#include "{header}"\n')
            target = ((src / name).parent if header.startswith("..") else src) / header
            if not target.exists():
                tap.write(target.resolve(), "")
        assert len(list(find_cycles(src, {"a/table.c"}))) == n_cycles, includes


def planted_names_are_caught(folder):
    plain = "typedef struct { int a; } HwA;"
    forward = "typedef struct _HwA HwA;"
    body = "struct _HwA { int a; };"
    for first, second, allowed in [
        (forward, forward, True),
        (forward + body, forward, True),
        ("typedef struct _HwA { int a; } HwA;", forward, True),
        ("G_DECLARE_FINAL_TYPE (HwA, hw_a, HW, A, GObject)", forward + body, True),
        (plain, f'/* {plain} */ char *text = "{plain}";', True),
        (plain, "typedef HwA *(*HwB) (HwA *a, HwA);", True),
        (plain, "typedef struct { HwA a; } HwB; typedef HwA HwC;", True),
        ("typedef int Local;", "typedef long Local;", True),
        (plain, plain, False),
        (plain, forward, False),
        (forward + body, forward + body, False),
        (forward, "typedef struct HwOther HwA;", False),
        (plain, "typedef enum { HW_ONE } HwA;", False),
        (plain, "typedef struct { union { int a; } u; struct { int b; } s; } HwA;", False),
        (plain, "typedef struct { int a; } __attribute__ ((aligned (8))) HwA;", False),
        (plain, "typedef unsigned char HwA[16];", False),
        (plain, "typedef void (*HwA) (int a);", False),
        (plain, "typedef void HwA (void (*done) (void));", False),
        (plain, "G_DECLARE_DERIVABLE_TYPE (HwA, hw_a, HW, A, GObject)", False),
    ]:
        tap.write(folder / "one/a.h", first)
        tap.write(folder / "two/a.c", second)
        assert len(list(find_names_used_twice(folder))) == (0 if allowed else 1), (first, second)


tap.run(includes_point_down, folders_form_no_cycle, each_table_needs_its_exemption,
        type_names_mean_one_thing, planted_faults_are_caught, planted_cycles_are_caught,
        planted_names_are_caught)
