#!/usr/bin/env python3
"""Records host programs from inside a real Flatpak sandbox that has the manifest's permissions.

The runtime is a stand-in, with only this system's copies of the libraries that hotwick-cli needs.
The installation, the home folder and the bus are the test's own.
"""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import stage
import tap
from stage import APP_ID, run

MANIFEST = json.loads((tap.ROOT / f"flatpak/{APP_ID}.json").read_text())
RUNTIME = "org.hotwick.TestRuntime"
SPAWN = ["/usr/libexec/flatpak-xdg-utils/flatpak-spawn", "/usr/lib/flatpak-xdg-utils/flatpak-spawn",
         "/usr/bin/flatpak-spawn"]
HELPER = ["/usr/libexec/flatpak-session-helper", "/usr/lib/flatpak-session-helper"]
BUS = """<busconfig><type>session</type><listen>unix:path={top}/run/bus</listen>
<servicedir>{top}/services</servicedir><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""

cleanup = contextlib.ExitStack()
top = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="hotwick-flatpak-"))).resolve()
home = top / "home"
environment = {"PATH": "/usr/bin:/bin:/usr/sbin:/sbin", "HOME": str(home), "LC_ALL": "C.UTF-8",
               "XDG_RUNTIME_DIR": f"{top}/run", "FLATPAK_USER_DIR": f"{top}/user",
               "FLATPAK_SYSTEM_DIR": f"{top}/system", "GIO_USE_VFS": "local",
               "DBUS_SESSION_BUS_ADDRESS": f"unix:path={top}/run/bus",
               "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={top}/run/bus"}


def find(paths):
    return next(filter(os.path.exists, paths), None) or tap.lack(paths[0])


def flatpak(*arguments):
    return run("flatpak", *arguments, env=environment, cwd=top)


def make_runtime(programs):
    files = top / "runtime/usr"
    tools = [find(SPAWN), shutil.which("ldconfig", path=environment["PATH"]), "/bin/sh"]
    (files / "bin").mkdir(parents=True)
    (files / "../files").mkdir()
    for tool in tools:
        shutil.copy(tool, files / "bin")
    for library in set(re.findall(r"\s(/\S+) \(", run("ldd", *programs, *tools[::2]).stdout)):
        copy = files / library.removeprefix("/usr").lstrip("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(library, copy)
    tap.write(top / "runtime/metadata", f"[Runtime]\nname={RUNTIME}\n")
    flatpak("build-export", "--runtime", "repo", "runtime")
    flatpak("install", "--user", "-y", "--noninteractive", top / "repo", RUNTIME)


def make_app():
    (top / "app").mkdir()
    files = stage.install(top / "app/files")
    (files / "bin/hotwick").unlink()
    shutil.rmtree(files / "share")
    run("strip", files / "bin/hotwick-cli", *files.glob("**/*.so"))
    make_runtime([files / "bin/hotwick-cli"])
    reference = f"{RUNTIME}/x86_64/master"
    tap.write(top / "app/metadata", f"[Application]\nname={APP_ID}\nruntime={reference}\n")
    flatpak("build-finish", "app", "--command=hotwick-cli", *MANIFEST["finish-args"])
    flatpak("build-export", "repo", "app")
    flatpak("install", "--user", "-y", "--noninteractive", top / "repo", APP_ID)


def set_up():
    if home.exists():
        return
    stage.need("flatpak", "dbus-daemon", "bwrap")
    if run("bwrap", "--unshare-pid", "--ro-bind", "/", "/", "true", status=None).returncode != 0:
        tap.lack("The right to make namespaces")
    tap.write(top / "services/org.freedesktop.Flatpak.service",
              f"[D-BUS Service]\nName=org.freedesktop.Flatpak\nExec={find(HELPER)}\n")
    tap.write(top / "bus.conf", BUS.format(top=top))
    find(SPAWN)
    (top / "run").mkdir(0o700)
    home.mkdir()
    bus = cleanup.enter_context(stage.running(
        "dbus-daemon", f"--config-file={top}/bus.conf", "--print-address",
        env=dict(environment, FROM_THE_DESKTOP="yes"), stderr=subprocess.DEVNULL))
    bus.stdout.readline()
    stage.build_server(home)
    make_app()


def inside(*arguments, options=()):
    set_up()
    return ["flatpak", "run", "--user", "--no-a11y-bus", "--no-documents-portal",
            "--nosocket=wayland", "--nosocket=fallback-x11", *options, APP_ID, *arguments]


def cli(*arguments, options=(), **more):
    return run(*inside(*arguments, options=options), env=environment, cwd=home, **more)


def host_programs_need_no_new_glibc(folder):
    for name in ["src/launch/hotwick-supervisor", "data/example/hotwick-example",
                 *stage.BUILD.glob("src/agent/*.so")]:
        path = stage.BUILD / name
        (folder / path.name).symlink_to(path)
        # Against a later glibc, these would become __isoc23_strtol and the like.
        assert not re.search(r"strto[ui]?l|scanf", run("nm", "-Du", path).stdout), path
    run(tap.ROOT / "flatpak/check-host-programs", folder)
    (folder / "needs-glib.so").symlink_to(stage.CLI)
    run(tap.ROOT / "flatpak/check-host-programs", folder, status=1)


def the_program_runs_on_the_host(folder):
    script = "readlink /proc/self/ns/pid /proc/self/ns/mnt; echo $PWD $FROM_THE_DESKTOP $FLATPAK_ID"
    result = cli("record", "--", "sh", "-c", f"{script}; grep SigIgn /proc/$$/status; exit 7",
                 status=7)
    ours = [os.readlink(f"/proc/self/ns/{kind}") for kind in ["pid", "mnt"]]
    assert result.stdout.split() == [*ours, str(home), "yes", "SigIgn:", "0" * 16], result

    hidden = f"test ! /proc/self/ns/pid -ef /proc/{os.getpid()}/ns/pid -a ! -e '{folder}'"
    cli("-c", hidden, options=["--command=sh"])


def frames_are_named_from_the_hosts_files(folder):
    cli("record", "--", "./server")
    assert re.search("__libc_start_main.*;handle_request", stage.fold(home / "profile.hotwick"))
    cli("record", "--mode=alloc", "--", "./server")
    assert re.search("main;handle_request.* 1000$", stage.fold(home / "profile.hotwick"), re.M)

    # The runtime has neither awk, which is often behind two absolute links, nor this library.
    cli("record", "--", "awk", "BEGIN { }")
    stage.need("xz")
    cli("record", "--", "sh", "-c", "seq 200000 | xz -T1 >/dev/null")
    assert ";lzma_code;" in stage.fold(home / "profile.hotwick")


def dotnet_is_recorded(folder):
    root = stage.find_dotnet().parent
    set_up()
    stage.build_shop(home)
    cli("record", "--", root / "dotnet", "Shop.dll", options=[f"--filesystem={root}:ro"])
    assert re.search(r"Shop\.Main.*;Shop\.Checkout", stage.fold(home / "profile.hotwick"))


def an_interrupt_reaches_the_program(folder):
    session = home / "profile.hotwick"
    session.unlink(missing_ok=True)
    with stage.running(*inside("record", "--", "./server", "serve"), env=environment, cwd=home,
                       preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        assert process.stdout.readline() == "ready\n"
        while not session.exists() and process.poll() is None:
            time.sleep(0.05)
        os.killpg(process.pid, signal.SIGINT)
        process.stdout.read()
    facts = json.loads(run(stage.CLI, "info", "--json", session).stdout)
    assert facts["exit_status"] == 128 + signal.SIGINT, facts


def what_cannot_work_is_refused(folder):
    for arguments, status, text in [
        (f"--pid={os.getpid()}", 125, "The Flatpak cannot attach"),
        ("--mode=wall -- ./server", 125, "wall-clock time"),
        ("--sampler=kernel -- ./server", 125, "kernel sampler"),
        ("-o /tmp/lost.hotwick -- ./server", 125, "would be lost"),
        ("-- /tmp/server", 127, "cannot see that folder"),
    ]:
        assert text in cli("record", *arguments.split(), status=status).stderr
    denied = cli("record", "--", "./server", status=125,
                 options=["--no-talk-name=org.freedesktop.Flatpak"])
    assert "flatpak override" in denied.stderr, denied


with cleanup:
    tap.run(host_programs_need_no_new_glibc, the_program_runs_on_the_host,
            frames_are_named_from_the_hosts_files, dotnet_is_recorded,
            an_interrupt_reaches_the_program, what_cannot_work_is_refused)
