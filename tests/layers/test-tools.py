#!/usr/bin/env python3
"""Runs the scripts in tools/ on a tiny project, with a package manager that only takes notes."""

import os
import shutil
import subprocess

import tap

PROGRAM = '#!/bin/sh\necho "$(basename "$0")|$PWD|$*|$#|$(cat)"\nexit 3\n'
MESON = """project('tiny', 'c')
executable('tiny', 'src/tiny.c')
subdir('src/cli')
foreach name : ['good', 'mixed', 'crash', 'hang']
  test(name, find_program(name), protocol: 'tap', timeout: name == 'hang' ? 1 : 0)
endforeach
"""
FILES = {
    "meson.build": MESON,
    "meson_options.txt": "option('tests', type: 'boolean')\n",
    "src/tiny.c": "int\nmain (void)\n{\n  return 0;\n}\n",
    "src/cli/meson.build": "configure_file(input: 'in', output: 'hotwick-cli', copy: true)\n",
    "src/cli/in": PROGRAM,
    "good": "#!/bin/sh\nprintf '1..3\\nok 1\\nok 2\\nok 3 # SKIP why\\n'\n",
    "mixed": "#!/bin/sh\nprintf '1..3\\nok 1\\nnot ok 2\\nnot ok 3\\n'\n",
    "crash": "#!/bin/sh\nprintf '1..2\\nok 1\\n'\nkill -KILL $$\n",
    "hang": "#!/bin/sh\nexec sleep 600\n",
    "tools/packages": "build present\nbuild absent\ntest for-tests\n",
    "bin/dpkg-query": '#!/bin/sh\necho "installed some one (= 1), present"\n'
                      'sed "s/^/installed /" "$NOTES"\n',
    "bin/apt-get": '#!/bin/sh\nprintf "%s\\n" "$@" >>"$NOTES"\n',
    "bin/sudo": '#!/bin/sh\nexec "$@"\n',
    "notes": "",
}


def set_up(folder):
    shutil.copytree(tap.ROOT / "tools", folder / "tools")
    for name, text in FILES.items():
        tap.write(folder / name, text)


def run(folder, tool, *arguments):
    environment = dict(os.environ, PATH=f"{folder}/bin:{os.environ['PATH']}",
                       NOTES=str(folder / "notes"), HW_TEST_DOTNET10="-", HW_TEST_DOTNET8="-")
    return subprocess.run([folder / "tools" / tool, *arguments], cwd=folder / "src", input="typed",
                          env=environment, capture_output=True, text=True)


def run_installs_builds_and_steps_aside(folder):
    set_up(folder)
    first = run(folder, "run", "cli", "a b", "c")
    assert first.stdout == f"hotwick-cli|{folder.resolve()}/src|a b c|2|typed\n", first
    assert first.returncode == 3
    assert "Installing with apt-get: absent\n" in first.stderr, first
    assert (folder / "build/tiny").exists()

    second = run(folder, "run", "cli")
    assert second.stderr == "", second


def packages_get_the_names_of_this_release(folder):
    set_up(folder)
    tap.write(folder / "tools/packages",
              "build old|renamed\nbuild same|later\nbuild kept|\nbuild dropped|\n")
    tap.write(folder / "bin/apt-cache",
              '#!/bin/sh\ncase $2 in apt|renamed|same|kept) echo "$2 | 1.0";; esac\n')
    run(folder, "run", "cli")
    asked = (folder / "notes").read_text().partition("--no-install-recommends")[2].split()
    assert sorted(asked) == ["kept", "renamed", "same"], asked
    assert run(folder, "run", "cli").stderr == ""


def new_packages_are_noticed(folder):
    set_up(folder)
    tap.write(folder / "meson.build", MESON + """
found = meson.get_compiler('c').links('#include "@0@/new.h"'.format(meson.source_root()))
test('new', find_program(found ? 'good' : 'mixed'), protocol: 'tap')
""")
    run(folder, "run", "cli")
    tap.write(folder / "new.h", "int main (void) { return 0; }\n")
    result = run(folder, "test", "new")
    assert result.stdout.splitlines()[-1] == "2 passed, 0 failed, 1 skipped", result


def test_counts_cases(folder):
    set_up(folder)
    for names, status, line in [
        (["good"], 0, "2 passed, 0 failed, 1 skipped"),
        ([], 1, "4 passed, 4 failed, 1 skipped"),
        (["--suite", "none"], 1, "0 passed, 0 failed, 0 skipped"),
    ]:
        result = run(folder, "test", *names)
        assert (result.returncode, result.stdout.splitlines()[-1]) == (status, line), result
    assert "\nSkipped 1: why\n" in run(folder, "test", "good").stdout
    assert "for-tests" in (folder / "notes").read_text()


tap.run(run_installs_builds_and_steps_aside, packages_get_the_names_of_this_release,
        new_packages_are_noticed, test_counts_cases)
