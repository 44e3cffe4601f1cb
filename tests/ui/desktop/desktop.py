"""Runs the real hotwick on a private X server and accessibility bus, and reads it through AT-SPI,
as a screen reader does."""

import atexit
import contextlib
import functools
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import tap

BUILD = Path(os.environ["G_TEST_BUILDDIR"]).parent
BUS_CONFIG = Path("/usr/share/defaults/at-spi2/accessibility.conf")
LEAVES = ("label", "image", "page tab", "scroll bar", "separator", "spin button", "check box")
PATIENCE = 60


def serve(*command):
    """Returns the address that the server prints once it is ready."""
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    atexit.register(server.terminate)
    return server.stdout.readline().strip()


@functools.cache
def start_desktop():
    try:
        import gi
        gi.require_version("Atspi", "2.0")
        from gi.repository import Atspi
    except (ImportError, ValueError):
        Atspi = None
    if not (Atspi and BUS_CONFIG.exists() and all(map(shutil.which, ["Xvfb", "xdotool"]))):
        tap.lack("Xvfb, xdotool or AT-SPI for Python")

    runtime = tempfile.TemporaryDirectory(prefix="hotwick-desktop-")
    atexit.register(runtime.cleanup)
    os.environ["XDG_RUNTIME_DIR"] = runtime.name
    os.environ["DISPLAY"] = ":" + serve("Xvfb", "-displayfd", "1", "-screen", "0", "1440x1000x24",
                                        "-nolisten", "tcp", "-noreset")
    # GTK 4.8 is accessible only with a session bus. This one can start no portal or other service.
    bus = f"unix:path={runtime.name}/bus"
    os.environ.update(AT_SPI_BUS_ADDRESS=bus, DBUS_SESSION_BUS_ADDRESS=bus)
    serve("dbus-daemon", f"--config-file={BUS_CONFIG}", f"--address={bus}", "--nofork",
          "--print-address")
    Atspi.set_timeout(PATIENCE * 1000, -1)
    # Newer GTK sends no event until it has heard of a listener, which may be after the next
    # key. So one listens from the start, as a screen reader does.
    listener = Atspi.EventListener.new(lambda event: None)
    listener.register("window:activate")
    atexit.register(listener.deregister, "window:activate")
    return Atspi


def wait(condition, what):
    """Returns the first true result. A widget may go away while it is being read."""
    from gi.repository import GLib

    deadline = time.monotonic() + PATIENCE
    while True:
        while GLib.MainContext.default().iteration(False):
            pass
        with contextlib.suppress(GLib.Error):
            if result := condition():
                return result
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)


@contextlib.contextmanager
def wayland(scale):
    """Runs a compositor without a screen, and gives the variables that put a window on it."""
    start_desktop()
    if not shutil.which("weston"):
        tap.lack("Weston")
    socket = Path(os.environ["XDG_RUNTIME_DIR"]) / "weston"
    with subprocess.Popen(["weston", "--backend=headless-backend.so", "--no-config", "--use-pixman",
                           "--width=1280", "--height=900", f"--scale={scale}",
                           f"--socket={socket.name}"], stderr=subprocess.DEVNULL) as server:
        try:
            wait(socket.exists, "Weston")
            yield {"GDK_BACKEND": "wayland", "WAYLAND_DISPLAY": socket.name}
        finally:
            server.terminate()


class Hotwick:
    """Use it in a `with` statement. Its home is `folder`."""

    def __init__(self, folder, *arguments, **variables):
        self.atspi = start_desktop()
        homes = {f"XDG_{kind}_HOME": str(folder / kind.lower())
                 for kind in ["CONFIG", "DATA", "STATE", "CACHE"]}
        tap.write(folder / "config/gtk-4.0/settings.ini",
                  "[Settings]\ngtk-enable-animations=false\ngtk-font-name=Cantarell 11\n")
        environment = {**os.environ, **homes, "HOME": str(folder), "GSETTINGS_BACKEND": "keyfile",
                       "GDK_BACKEND": "x11", "GSK_RENDERER": "cairo", "ADW_DISABLE_PORTAL": "1",
                       "GDK_DISABLE": "gl,vulkan", "GDK_DEBUG": "gl-disable",
                       "GIO_USE_VFS": "local", "GTK_IM_MODULE": "simple",
                       "G_DEBUG": "fatal-criticals", **variables}
        self.process = subprocess.Popen([BUILD / "src/ui/hotwick", *arguments], cwd=folder,
                                        env=environment, stdout=subprocess.DEVNULL)

    def __enter__(self):
        try:
            self.root = wait(self.find_root, "the application")
        except AssertionError:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()

    def find_root(self):
        assert self.process.poll() is None, "hotwick has exited"
        desktop = self.atspi.get_desktop(0)
        desktop.clear_cache()
        for index in range(desktop.get_child_count()):
            root = desktop.get_child_at_index(index)
            if root and root.get_process_id() == self.process.pid and root.get_child_count() > 0:
                root.set_cache_mask(self.atspi.Cache.NONE)
                return root
        return None

    def has_room(self, node):
        """A page that was never shown is in the tree too, with no size."""
        from gi.repository import GLib

        try:
            return node.get_extents(self.atspi.CoordType.WINDOW).height != 0
        except GLib.Error:  # it is no widget
            return True

    def walk(self):
        """Yields each thing on screen, with its role and name."""
        pending = [self.root]
        while pending:
            node = pending.pop()
            if node is None or not self.has_room(node):
                continue
            role = node.get_role_name()
            yield node, role, node.get_name() or ""
            if not role.endswith(LEAVES):
                pending += [node.get_child_at_index(index)
                            for index in reversed(range(node.get_child_count()))]

    def find(self, start, roles=""):
        """Waits for something whose name starts like this, and whose role ends like that."""
        return wait(lambda: next((node for node, role, name in self.walk()
                                  if name.startswith(start) and role.endswith(roles)), None),
                    f"“{start}”")

    def has_state(self, node, state):
        return node.get_state_set().contains(getattr(self.atspi.StateType, state))

    def press(self, *keys):
        """There is no window manager to give the newest window the keyboard."""
        def list_windows():
            return subprocess.run(["xdotool", "search", "--onlyvisible", "--maxdepth", "1",
                                   "--name", "."], capture_output=True, text=True).stdout.split()

        window = max(wait(list_windows, "a window"), key=int)
        subprocess.run(["xdotool", "windowfocus", window, "key", "--delay", "1", *keys], check=True)

    @contextlib.contextmanager
    def listen(self, kind):
        """Gives a list that fills with the events, while something waits."""
        events = []
        listener = self.atspi.EventListener.new(
            lambda event: events.append((event.source, event.detail1, event.any_data)))
        listener.register(kind)
        yield events
        listener.deregister(kind)
