#!/usr/bin/env python3
"""What `meson install` gives is valid, and works under another prefix."""

import os
import re
import shutil
import tempfile
from pathlib import Path

import stage
import tap
from stage import APP_ID, run

scratch = tempfile.TemporaryDirectory(prefix="hotwick prefix ")
prefix = stage.install(Path(scratch.name) / "prefix")
share = prefix / "share"


def has_every_part(folder):
    for name in [f"icons/hicolor/scalable/apps/{APP_ID}.svg",
                 f"icons/hicolor/symbolic/apps/{APP_ID}-symbolic.svg",
                 "man/man1/hotwick.1", "man/man1/hotwick-cli.1", "doc/hotwick/first-profile.md"]:
        assert (share / name).is_file(), name
    for program in ["hotwick", "hotwick-cli"]:
        for name in [f"bash-completion/completions/{program}", f"zsh/site-functions/_{program}",
                     f"fish/vendor_completions.d/{program}.fish"]:
            assert (share / name).is_file(), name


def desktop_file_is_valid(folder):
    stage.need("desktop-file-validate")
    result = run("desktop-file-validate", share / f"applications/{APP_ID}.desktop")
    assert not re.search("warning|error", result.stdout), result


def metadata_is_valid(folder):
    path = share / f"metainfo/{APP_ID}.metainfo.xml"
    result = run("appstreamcli", "validate", "--no-net", path, status=None)
    # Hotwick has no web site, of which AppStream 1.0 and later warn.
    faults = re.findall(r"^[EW]: \S+ (\S+)", result.stdout, re.MULTILINE)
    assert result.returncode == 0 or faults == ["url-homepage-missing"], result


def versions_agree(folder):
    version = run(prefix / "bin/hotwick-cli", "--version").stdout.split()[1]
    metadata = (share / f"metainfo/{APP_ID}.metainfo.xml").read_text()
    assert re.search(r'<release version="(.*?)"', metadata)[1] == version
    assert (tap.ROOT / "debian/changelog").read_text().startswith(f"hotwick ({version}) ")
    assert re.search(r"^## (\d\S+)", (tap.ROOT / "CHANGELOG.md").read_text(), re.M)[1] == version


def debian_asks_for_the_build_packages(folder):
    wanted = re.findall(r"^build +(\S+)", (tap.ROOT / "tools/packages").read_text(), re.MULTILINE)
    named = re.findall(r"[\w.+-]+", (tap.ROOT / "debian/control").read_text())
    assert set(wanted) - set(named) == {"gcc", "libc6-dev", "ninja-build"}


def translations_are_valid(folder):
    catalogues = sorted((tap.ROOT / "po").glob("*.po"))
    assert catalogues
    for path in catalogues:
        run("msgfmt", "--check", "-o", folder / "checked.mo", path)
        assert (share / "locale" / path.stem / "LC_MESSAGES/hotwick.mo").is_file()


def sessions_have_their_type(folder):
    stage.need("update-mime-database", "gio")
    run("update-mime-database", share / "mime")
    (folder / "no-ending").write_bytes((tap.ROOT / "tests/store/format-1.hotwick").read_bytes())
    result = run("gio", "info", "-a", "standard::content-type", folder / "no-ending",
                 env=dict(os.environ, XDG_DATA_DIRS=str(share), XDG_DATA_HOME=str(folder)))
    assert "application/x-hotwick" in result.stdout, result


def records_and_reopens(folder):
    cli = prefix / "bin/hotwick-cli"
    stage.build_server(folder)
    run(cli, "record", "-o", "cpu.hotwick", "--", "./server", cwd=folder)
    assert "main;handle_request" in stage.fold(folder / "cpu.hotwick")
    run(cli, "record", "-o", "alloc.hotwick", "--mode=alloc", "--", "./server", cwd=folder)
    assert re.search("main;handle_request.* 1000$", stage.fold(folder / "alloc.hotwick"), re.M)

    maps = run(cli, "record", "--", "cat", "/proc/self/maps", cwd=folder).stdout
    assert str(prefix.resolve()) in maps and str(stage.BUILD) not in maps, maps
    stage.open_window(folder, f"exec '{prefix}/bin/hotwick' cpu.hotwick", "cpu|server")


def records_with_distributions_flags(folder):
    copy = shutil.copytree(prefix, folder / "prefix", symlinks=True, copy_function=os.link)
    agent = next(copy.glob("**/hotwick/libhotwick-agent.so"))
    agent.unlink()
    shutil.copy(stage.BUILD / "tests/install/libhardened-agent.so", agent)
    headers = run("objdump", "-p", agent).stdout
    needs = set(re.findall(r"NEEDED +(\S+)", headers))
    assert needs <= {"libc.so.6", "ld-linux-x86-64.so.2"} and "GLIBC_ABI" not in headers, headers

    stage.build_server(folder, "-finstrument-functions")
    for mode in ["cpu", "calls"]:
        run(copy / "bin/hotwick-cli", "record", f"--mode={mode}", "--", "./server", cwd=folder)
        assert "main;handle_request" in stage.fold(folder / "profile.hotwick")


with scratch:
    tap.run(has_every_part, desktop_file_is_valid, metadata_is_valid, versions_agree,
            debian_asks_for_the_build_packages, translations_are_valid, sessions_have_their_type,
            records_and_reopens, records_with_distributions_flags)
