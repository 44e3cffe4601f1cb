#!/usr/bin/python3
"""The window as a screen reader finds it, from the keyboard alone, in German and on Wayland.

It runs on the system's Python, which is the one that has the bindings for AT-SPI."""

import os
import re
import subprocess

import debuginfod
import tap
from desktop import BUILD, Hotwick, wait, wayland

CONTROLS = ("button", "check box", "combo box", "entry", "page tab", "switch", "table", "text")
# One thread, for 1.5 s: main calls parse for 1.2 s, and then render.
TRACE = """[{"ph":"M","name":"thread_name","pid":1,"tid":1,"args":{"name":"server"}},
{"ph":"X","name":"main","pid":1,"tid":1,"ts":0,"dur":1500000},
{"ph":"X","name":"parse","pid":1,"tid":1,"ts":0,"dur":1200000},
{"ph":"X","name":"render","pid":1,"tid":1,"ts":1200000,"dur":300000}]"""


def assert_all_named(app):
    controls = wait(lambda: [(role, name) for _, role, name in app.walk()
                             if role.endswith(CONTROLS)], "controls")
    # Old GTK makes do with the name of a class, and keeps the mark of a mnemonic.
    assert all(name and not re.search("^(Gtk|Adw|Hw)|_", name) for _, name in controls), controls


def tab_to(app, node, key="Tab"):
    with app.listen("object:state-changed:focused") as events:
        for _ in range(40):
            if app.has_state(node, "FOCUSED"):
                return
            events.clear()
            app.press(key)
            wait(lambda: any(gained for _, gained, _ in events), "the focus to move")
    assert False, f"Tab does not reach “{node.get_name()}”"


def wait_for_name(node, *parts):
    wait(lambda: all(part in node.get_name() for part in parts), parts)


def test_start_page(folder):
    with Hotwick(folder) as app:
        app.find("Record", "button")
        assert_all_named(app)


def test_selection(folder):
    tap.write(folder / "trace.json", TRACE)
    with Hotwick(folder, "trace.json") as app:
        graph = app.find("Flame Graph: Nothing selected")
        timeline = app.find("Timeline: No range selected")

        tab_to(app, graph)
        app.press("Up", "Up")
        wait_for_name(graph, "parse: Total: 1.20 s (80.0%)")
        with app.listen("object:property-change:accessible-name") as events:
            app.press("Right")
            wait(lambda: any(name.startswith("render: Total: 300 ms (20.0%), Self: 300 ms")
                             for _, _, name in events), "the change to be announced")

        tab_to(app, timeline, "shift+Tab")
        app.press("End", "shift+Right")
        wait_for_name(timeline, "server", ": 37.5 ms, 0 ns – 37.5 ms")
        app.find("100.0%", "label")
        app.press("Escape", "ctrl+f", "alt+2")
        app.find("parse, Total 1.20 s 80.0%")
        assert_all_named(app)


def test_terminal_and_banner(folder):
    with Hotwick(folder, "--", "sleep", "200") as app:
        app.find("Stop", "button")
        app.press("ctrl+e")
        app.find("Recording stopped; the program is still running", "label")
        app.press("alt+6")
        app.find(("Terminal", "No Output"))
        assert_all_named(app)
        app.find("End Program", "button").do_action(0)
        wait(lambda: not any("still running" in name for _, _, name in app.walk()), "the end")


def test_german(folder):
    """A locale of numbers and messages alone compiles at once, where a whole one takes seconds."""
    tap.write(folder / "source", 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3;3\n'
              'END LC_NUMERIC\nLC_MESSAGES\nyesexpr "^j"\nnoexpr "^n"\nEND LC_MESSAGES\n')
    subprocess.run(["localedef", "-c", "-i", folder / "source", folder / "de_DE"],
                   capture_output=True)
    german = {"LOCPATH": str(folder), "LC_ALL": "", "LANG": "C.UTF-8", "LANGUAGE": "de",
              "LC_NUMERIC": "de_DE", "LC_MESSAGES": "de_DE"}
    tap.write(folder / "counts.folded", "main;parse 12345\nmain 7655\n")

    with Hotwick(folder, "counts.folded", **german) as app:
        app.find("Flame-Graph: Nichts ausgewählt")
        app.press("alt+2")
        app.find("parse, Gesamt 12.345 61,7%")

    def cli(*words):
        return subprocess.check_output([BUILD / "src/cli/hotwick-cli", *words], cwd=folder,
                                       env={**os.environ, **german}, stderr=subprocess.STDOUT,
                                       text=True)

    report = cli("report", "counts.folded")
    assert "Funktion" in report and " 12345 " in report and " 61.7%" in report, report
    assert "," not in cli("record", "--", "true").splitlines()[-1]


def test_wayland_at_double_scale(folder):
    tap.write(folder / "trace.json", TRACE)
    with wayland(scale=2) as variables, Hotwick(folder, "trace.json", **variables) as app:
        app.find("80.0%", "label")
        graph = app.find("Flame Graph: Nothing selected")
        wait(lambda: 800 < graph.get_extents(app.atspi.CoordType.WINDOW).width < 1280,
             "the graph to be laid out")


def test_downloads(folder):
    program, files = debuginfod.build()
    with debuginfod.serve(folder, files, stall=True) as server:
        with Hotwick(folder, "--", program, **server.variables) as app:
            app.find("Unsaved · ")
            assert server.asked == []

            app.press("ctrl+comma")
            switch = app.find("Download Debug Information", ("check box", "switch"))
            assert_all_named(app)
            switch.do_action(0)
            wait(lambda: app.has_state(switch, "CHECKED"), "the switch to move")
            app.press("Escape")

            app.find("Record Again", "button").do_action(0)
            app.find("Downloading debug information for “app”: 500 B of ")
            app.find("Cancel", "button").do_action(0)
            app.find("Unsaved · ")

            server.goes_on.set()
            app.press("F5")
            app.find("secret_work", "label")


tap.run(test_start_page, test_selection, test_terminal_and_banner, test_german,
        test_wayland_at_double_scale, test_downloads)
