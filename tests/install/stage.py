"""Installs Hotwick in a scratch folder, and builds programs for it to record."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import tap

HERE = Path(__file__).parent
BUILD = Path(os.environ["G_TEST_BUILDDIR"]).parent
CLI = BUILD / "src/cli/hotwick-cli"
APP_ID = "org.hotwick.Hotwick"


def run(*command, status=0, **options):
    options.setdefault("stdin", subprocess.DEVNULL)
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert status is None or result.returncode == status, result
    return result


@contextlib.contextmanager
def running(*command, **options):
    """Ends the process, and what it started, on the way out."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                          start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)


def need(*programs):
    for program in programs:
        if shutil.which(program) is None:
            tap.lack(program)


def install(prefix):
    """Installs, and moves the result to a prefix that the build knows nothing of."""
    options = json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())
    built_for = next(option["value"] for option in options if option["name"] == "prefix")
    staged = prefix.with_name("staged")
    run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", staged)
    (staged / built_for.lstrip("/")).rename(prefix)
    run("glib-compile-schemas", "--strict", prefix / "share/glib-2.0/schemas")
    return prefix


def build_server(folder, *options):
    shutil.copy(HERE / "server.c", folder)
    run("cc", "-g", *options, "-o", "server", "server.c", cwd=folder)
    return folder / "server"


def find_dotnet():
    return Path(os.environ.get("HW_TEST_DOTNET10") or tap.lack("The .NET 10 SDK")).resolve()


def build_shop(folder):
    """Makes Shop.dll and its apphost, as `dotnet build` would but in less time."""
    dotnet = find_dotnet()
    sdk = next(dotnet.parent.glob("sdk/10.*"))
    pack = next(dotnet.parent.glob("packs/Microsoft.NETCore.App.Ref/10.*/ref/net*"))
    run(dotnet, sdk / "Roslyn/bincore/csc.dll", "-debug:portable", "-out:Shop.dll",
        *(f"-r:{pack}/System.{name}.dll"
          for name in ["Runtime", "Console", "Threading", "Threading.Thread"]),
        HERE / "Shop.cs", cwd=folder,
        env=dict(os.environ, DOTNET_SYSTEM_GLOBALIZATION_INVARIANT="1"))
    (folder / "Shop.runtimeconfig.json").write_text(json.dumps({"runtimeOptions": {
        "framework": {"name": "Microsoft.NETCore.App", "version": "10.0.0"},
        "configProperties": {"System.Globalization.Invariant": True}}}))

    placeholder = b"c3ab8ff13720e8ad9047dd39466b3c8974e592c2fa383d4a3960714caef0c4f2"
    template = (sdk / "AppHostTemplate/apphost").read_bytes()
    (folder / "Shop").write_bytes(template.replace(placeholder, b"Shop.dll".ljust(64, b"\0")))
    (folder / "Shop").chmod(0o755)


def fold(session, *query):
    return run(CLI, "export", session, "--format=folded", *query).stdout


def open_window(folder, command, title, environment=os.environ):
    """Runs a shell command under Xvfb until it shows a window whose name holds the title."""
    need("Xvfb", "xdotool")
    script = f"""({command}) & program=$!
        until xdotool search --onlyvisible --name "$0"; do kill -0 $program || exit; sleep 0.1; done
        echo shown"""
    private = {f"XDG_{kind}_HOME": str(folder) for kind in ["STATE", "CONFIG", "DATA", "CACHE"]}
    environment = dict(environment, **private, GDK_BACKEND="x11",
                       GTK_A11Y="none", GSK_RENDERER="cairo", GSETTINGS_BACKEND="memory",
                       DBUS_SESSION_BUS_ADDRESS="disabled:", G_DEBUG="")
    with running("Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp") as server:
        environment["DISPLAY"] = ":" + server.stdout.readline().strip()
        with running("sh", "-c", script, title, cwd=folder, env=environment) as shell:
            assert "shown\n" in shell.stdout, f"{command} showed no window named {title}"
