#!/usr/bin/env python3
"""Drives exported pages in Chromium, and holds what they show against hotwick-cli's reports."""

import base64
import contextlib
import functools
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "layers"))
import tap  # noqa: E402
from browser import Browser  # noqa: E402

BUILD = Path(os.environ.get("HW_TEST_BUILD", tap.ROOT / "build"))
ROW_HEIGHT = 21
cleanup = contextlib.ExitStack()


def cli(*arguments):
    run = subprocess.run([BUILD / "src/cli/hotwick-cli", *arguments], capture_output=True,
                         text=True)
    assert run.returncode == 0, run.stderr
    return run.stdout


@functools.cache
def get_browser():
    browser = Browser(cleanup.enter_context(tempfile.TemporaryDirectory()))
    cleanup.callback(browser.close)
    return browser


def write_session(folder, n_samples):
    path = folder / "session"
    subprocess.run([BUILD / "tests/formats/write-session", str(n_samples), path], check=True)
    return path


@contextlib.contextmanager
def show(profile, *options):
    """Exports and opens a page, which must then raise no error and ask for no other file."""
    browser, path = get_browser(), profile.with_suffix(".html")
    cli("export", profile, "-o", path, *options)
    browser.open(path)
    while not browser.run("document.body.className"):
        assert "Cannot" not in browser.texts("#waiting")[0], browser.texts("#waiting")
        browser.settle()
    browser.settle()
    yield browser
    faults = browser.list_events("Runtime.exceptionThrown") + browser.list_events("Log.entryAdded")
    assert not faults, faults
    asked = [event["request"]["url"] for event in browser.list_events("Network.requestWillBeSent")]
    assert [url for url in asked if not url.startswith("blob:")] == [path.as_uri()], asked


def read_data(page):
    coded = re.search('id="data"[^>]*>([^<]*)', page)[1]
    return zlib.decompress(base64.b64decode(coded)).decode()


def read_rows(page):
    """Each row as the words of a line of `hotwick-cli report`."""
    page.click("#list-tab")
    rows = page.run("""[...document.querySelectorAll('#rows tr')].map(row => [...row.cells]
        .flatMap(cell => [...cell.childNodes].map(part => part.textContent)))""")
    lines = [" ".join([*cells, module and f"[{module}]"]) for *cells, module in rows]
    lines = [re.sub(r"( \(inlined\))(.*)", r"\2\1", line) for line in lines]
    return [line.replace("µ", "u").replace("–", "-").split() for line in lines]


def assert_as_reported(page, profile, *options):
    lines = cli("report", profile, "--limit=200", *options).splitlines()
    rows = [line.split() for line in lines[lines.index("") + 2:] if not line.endswith("shown.")]
    shown = read_rows(page)
    assert rows and shown == rows, [pair for pair in zip(shown, rows) if pair[0] != pair[1]][:3]
    status = [text.replace("µ", "u") for text in page.texts("#total, #matched") if text]
    assert status == lines[:lines.index("")], (status, lines[:2])


def select_range(page, start, end):
    """Returns the options for the range that the page says it selected."""
    page.drag(page.locate("#ruler", start), page.locate("#ruler", end))
    return read_range(page)


def read_range(page):
    start, end = re.findall(r"[\d.]+", page.texts("button.filter")[-1])
    return [f"--from={start}", f"--to={end}"]


def locate_frame(page, share, depth):
    x, _ = page.locate("#flame", share)
    box = page.run("document.getElementById('flame').getBoundingClientRect().toJSON()")
    distance = (depth + 0.5) * ROW_HEIGHT
    inverted = page.run("document.getElementById('invert').ariaPressed") == "true"
    return x, box["top"] + distance if inverted else box["bottom"] - distance


def read_tooltip(page):
    return " ".join(page.texts("#tooltip:not([hidden]) > *")).replace("  ", " ")


def read_frame(page, share, depth):
    page.hover(locate_frame(page, share, depth))
    return read_tooltip(page)


def read_pixel(page, share, depth):
    x, y = locate_frame(page, share, depth)
    return page.run(f"""{{
        const canvas = document.getElementById('flame'), box = canvas.getBoundingClientRect();
        const copy = new OffscreenCanvas(1, 1).getContext('2d');
        copy.drawImage(canvas, Math.round(box.x - {x}), Math.round(box.y - {y}));
        copy.getImageData(0, 0, 1, 1).data.join() }}""")


def test_numbers(folder):
    session = write_session(folder, 3000)
    with show(session) as page:
        assert page.texts("#banner:not([hidden])") == []
        assert_as_reported(page, session)
        span = select_range(page, 0.25, 0.6)
        assert span == ["--from=5.00", "--to=12.00"], span
        assert_as_reported(page, session, *span)

        page.click("#lanes button")
        thread = "--thread=" + re.search(r"\((\d+)\)", page.texts("#lanes button")[0])[1]
        assert_as_reported(page, session, *span, thread)
        page.click("button.filter")
        page.click("#search")
        page.type("part<1")
        assert_as_reported(page, session, *span, "--search=part<1")

        page.run("document.getElementById('ruler').focus()")
        page.press("ArrowRight")
        assert read_range(page) == ["--from=5.40", "--to=12.40"]
        page.press("Escape")
        page.run("""{ const menu = document.getElementById('metric');
            menu.selectedIndex = 1; menu.dispatchEvent(new Event('change')) }""")
        assert_as_reported(page, session, "--metric=calls", "--search=part<1")

    query = ["--from=3.3", "--to=9", "--own-code", "--thread=101", "--thread=102"]
    with show(session, *query, "--invert", "--group=thread") as page:
        assert page.texts("#filters > *")[:2] == ["3.30 s – 9.00 s", "2 of 16 threads"]
        assert_as_reported(page, session, *query)


def test_recording(folder):
    session = folder / "session"
    cli("record", "-o", session, "--", BUILD / "tests/formats/spin", "10000000")
    with show(session) as page:
        assert_as_reported(page, session)
        page.click("#summary-tab")
        samples = json.loads(cli("info", session, "--json"))["samples"]
        assert f"Samples\n{samples}" in page.texts("#summary li")


def test_flame_graph(folder):
    profile = folder / "stacks"
    profile.write_text("main;draw;copy 20\nmain;draw 5\nmain;parse;copy 60\nmain;parse;scan 15\n")
    with show(profile) as page:
        assert page.texts("#timeline:not([hidden])") == []
        assert read_frame(page, 0.24, 2) == "draw Total 25 (25.0%) · Self 5 (5.0%)"
        assert read_frame(page, 0.26, 2) == "parse Total 75 (75.0%) · Self 0 (0.0%)"
        assert read_frame(page, 0.22, 3) == ""
        page.click(locate_frame(page, 0.5, 2))
        assert read_frame(page, 0.79, 3).startswith("copy Total 60 ")
        assert read_frame(page, 0.81, 3).startswith("scan Total 15 ")
        page.press("Escape")
        assert read_frame(page, 0.1, 2).startswith("draw ")
        page.press("ArrowRight")
        page.press("ArrowUp")
        assert read_tooltip(page).startswith("copy Total 60 ")

        page.click("#invert")
        assert read_frame(page, 0.79, 1) == "copy Total 80 (80.0%) · Self 80 (80.0%)"
        assert read_frame(page, 0.59, 2).startswith("parse Total 60 ")
        assert read_frame(page, 0.61, 2).startswith("draw Total 20 ")

        page.click("#list-tab")
        page.click("#rows tr")
        assert page.texts("#matched") == ["1 function matches: 80 (80.0%)"]
        looks = []
        for scheme, match in (("dark", "227,104,189,255"), ("light", "252,118,209,255")):
            page.set_scheme(scheme)
            assert read_pixel(page, 0.5, 1) == match != read_pixel(page, 0.5, 2)
            looks += page.run("getComputedStyle(document.body).backgroundColor.match(/\\d+/)")
        assert int(looks[0]) < 64 < 192 < int(looks[1])


def test_inlined_marks(folder):
    source, program, session = folder / "app.c", folder / "app", folder / "session"
    source.write_text("void *malloc (unsigned long), *volatile kept;\n"
                      "static inline void grab (void) { kept = malloc (100); }\n"
                      "int main (void) { grab (); }\n")
    subprocess.run(["cc", "-O1", "-g", source, "-o", program], check=True)
    cli("record", "--mode=alloc", "-o", session, "--", program)
    with show(session, "--focus=main") as page:
        assert read_frame(page, 0.5, 2).endswith("Inlined into its caller")
        assert "Inlined" not in read_frame(page, 0.5, 1)
        assert_as_reported(page, session, "--focus=main")
    picture = cli("export", session, "--format=svg", "--focus=main")
    assert re.findall(r"<title>(\w+) [^<]*, inlined\)", picture) == ["grab"]


def test_names_stay_text(folder):
    name = "</script><!--<img src=x onerror=document.write(1)>&amp\"'\\\u202e"
    shown = name.replace("\u202e", "\\u202e")
    profile = folder / "trace"
    profile.write_text(json.dumps([
        {"ph": "M", "name": kind, "pid": 1, "tid": 1, "args": {"name": name}}
        for kind in ("process_name", "thread_name")
    ] + [{"ph": "X", "name": name, "pid": 1, "tid": 1, "ts": 0, "dur": 50},
         {"ph": "X", "name": "é" * 5000, "pid": 1, "tid": 1, "ts": 0, "dur": 5}]))
    with show(profile) as page:
        assert read_frame(page, 0.5, 1).startswith(shown + " Total")
        assert page.texts("h1") == [shown] and page.texts("#lanes button")[0].startswith(shown)
        page.click("#list-tab")
        assert page.texts("td.name") == [shown, "é" * 1000 + "…"]
        page.click("#summary-tab")
        assert shown in page.texts("#summary")[0] and "Names are cut" in page.texts("#summary")[0]
        assert page.run("document.querySelectorAll('img, script').length") == 2


def test_privacy(folder):
    """Neither the arguments nor what the query drops are anywhere in the file."""
    session = write_session(folder, 50)
    page = cli("export", session, "--format=html")
    assert "/opt/shop" in read_data(page) and "hunter2" not in page + read_data(page)
    with show(session, "--include-arguments") as browser:
        browser.click("#summary-tab")
        assert "Command\n/opt/shop --password=hunter2" in browser.texts("#summary li")

    for query in (["--to=2"], ["--thread=103"], ["--own-code"]):
        data = json.loads(read_data(cli("export", session, "--format=html", *query)))
        report = json.loads(cli("report", session, "--json", "--limit=10000", *query))
        assert {row[4] for row in data["functions"]} == {row["name"] for row in report["functions"]}


def test_depth(folder):
    profile = folder / "stacks"
    profile.write_text(";".join(f"f{level}" for level in range(3000)) + " 3\nf0 1\n")
    with show(profile) as page:
        assert "[left out]: 75.0%" in page.texts("#banner")[0]
        assert read_rows(page)[0] == "3 75.0% 3 75.0% f2999".split()
        page.click("#details")
        assert "more than 2000 frames deep" in page.texts("#summary")[0]


def test_names_that_do_not_pack(folder):
    profile, rand = folder / "stacks", random.Random(1)
    light = (f"main;{rand.randbytes(600).hex()} 1\n" for _ in range(8000))
    profile.write_text("main;heavy 8000\n" * 9 + "".join(light))
    page = cli("export", profile, "--format=html")
    data = json.loads(read_data(page))
    assert len(page) < 5 * 10**6 and data["unlistedFunctions"] == 8000
    assert [row[4] for row in data["functions"]] == ["main", "heavy"]
    assert sum(data["metrics"][0]["weights"]) == 80000


def test_million_samples(folder):
    session = write_session(folder, 10**6)
    with show(session) as page:
        assert session.with_suffix(".html").stat().st_size < 5 * 10**6
        assert "merged into [left out]" in page.texts("#banner")[0]
        assert_as_reported(page, session)

        # Within a range the whole stays exact, and the functions are marked as lower bounds.
        span = select_range(page, 0.25, 0.6)
        assert page.texts("#total") == cli("report", session, *span).splitlines()[:1]
        assert read_rows(page)[0][0] == "≥"
        label, weight = page.texts("#lanes button")[0].splitlines()
        thread = "--thread=" + re.search(r"\((\d+)\)", label)[1]
        assert cli("report", session, *span, thread).startswith(f"CPU time: {weight}\n")
        page.click("#lanes button")
        assert page.texts("button.filter") == [label]
        assert page.texts("#total") == cli("report", session, thread).splitlines()[:1]

        page.click("#details")
        summary = page.texts("#summary")[0]
        # At 0.05%, what is merged would be narrower than a pixel.
        assert float(re.search(r"Calls with under ([\d.]+)% of", summary)[1]) <= 0.05, summary
        assert "either threads or a range" in summary
        assert "5 least busy threads share a lane" in summary


with cleanup:
    tap.run(test_numbers, test_recording, test_flame_graph, test_names_stay_text, test_privacy,
            test_inlined_marks, test_depth, test_names_that_do_not_pack, test_million_samples)
