"""A stripped program, and a debuginfod server on loopback that has its debug information."""

import contextlib
import functools
import http.server
import os
import subprocess
import tempfile
import threading
from pathlib import Path

SOURCE = """#include <time.h>
static volatile unsigned long sink;
static __attribute__ ((noinline, noclone)) void
secret_work (void)
{
  for (int i = 0; i < 1000000; i++) sink += i;
}
int main (void) { while (clock () < CLOCKS_PER_SEC / 10) secret_work (); return 0; }
"""
scratch = tempfile.TemporaryDirectory(prefix="hotwick-debuginfod-")


def read_build_id(path):
    notes = subprocess.check_output(["readelf", "-n", path], text=True)
    return notes.split("Build ID:")[1].split()[0]


@functools.cache
def build():
    """Returns the program, and the files to serve by build id: its own, then the one that dwz made
    of what it shares with a twin."""
    folder = Path(scratch.name)
    (folder / "app.c").write_text(SOURCE)
    subprocess.run("cc -O1 -g -Wl,--build-id -o app app.c"
                   " && objcopy --only-keep-debug app app.debug && strip app"
                   " && cp app.debug twin.debug && dwz -m shared -M /absent app.debug twin.debug",
                   shell=True, check=True, cwd=folder)
    return folder / "app", {read_build_id(folder / named): (folder / served).read_bytes()
                            for named, served in [("app", "app.debug"), ("shared", "shared")]}


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        content = self.server.files.get(self.path.removeprefix("/buildid/").split("/")[0])
        if content is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        with contextlib.suppress(ConnectionError):
            self.wfile.write(content[:500])
            self.server.is_stalled.set()
            self.server.goes_on.wait()
            self.wfile.write(content[500:])

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def serve(folder, files, stall=False):
    """With `stall`, it stops after 500 bytes of each file. Its `variables` lead a client to it."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.asked, server.goes_on = files, [], threading.Event()
        server.is_stalled = threading.Event()
        server.variables = {"DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}",
                            "DEBUGINFOD_CACHE_PATH": os.fspath(folder / "downloads"),
                            "DEBUGINFOD_TIMEOUT": "0", "no_proxy": "127.0.0.1"}
        if not stall:
            server.goes_on.set()
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.goes_on.set()
            server.shutdown()
