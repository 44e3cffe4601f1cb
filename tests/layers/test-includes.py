#!/usr/bin/env python3
"""Fails on an include that points the wrong way between the layers of src/."""

import re
import shutil

import tap

INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', re.MULTILINE)
GLIB = re.compile(r"(glib|gio|gobject|gmodule|json-glib)\b")
GTK = re.compile(r"(gtk|gdk|gsk|adwaita|gtksourceview)\b")

LIBC_ONLY = {"wire", "unwind", "agent", "launch", "rights"}
INDEPENDENT = {"engine/symbols", "engine/store", "engine/query"}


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
    for path in sorted(src.rglob("*.[chS]")):
        layer = layer_of(path, src, order)
        if layer is None:
            yield f"{path.relative_to(src)}: in no layer of src/meson.build"
            continue
        for name in INCLUDE.findall(path.read_text(encoding="utf-8")):
            beside = path.parent / name
            header = beside if beside.exists() or name.startswith("..") else src / name
            fault = judge(layer, name, layer_of(header.resolve(), src, order), order)
            if fault:
                yield f"{path.relative_to(src)}: includes {name}, but {fault}"


def includes_point_down(_folder):
    faults = list(find_faults(tap.ROOT / "src"))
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


tap.run(includes_point_down, planted_faults_are_caught)
