#!/usr/bin/env python3
"""The man pages and completions say what the programs do, and work in real shells."""

import os
import re
import runpy
from pathlib import Path

import stage
import tap
from stage import CLI, run

SOURCE = tap.ROOT / "data/terminal"
BUILT = stage.BUILD / "data/terminal"
SESSION = tap.ROOT / "tests/store/format-1.hotwick"
CASES = {
    "hotwick-cli re": ["record", "report"],
    "hotwick-cli record --no-": ["--no-children", "--no-inlining", "--no-threads"],
    "hotwick-cli record --mode co": ["coverage"],
    "hotwick-cli export --format=s": ["speedscope", "svg"],
    "hotwick-cli diff --nor": ["--normalise"],
    "hotwick-cli info fi": ["first.hotwick"],
    "hotwick --ver": ["--version"],
}

BASH = """. /usr/share/bash-completion/bash_completion; . "$1"; . "$2"
COMP_LINE=$0 COMP_POINT=${#0}
read -ra COMP_WORDS <<<"${0/=/ = }"
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
"_${COMP_WORDS[0]/-/_}" 2>/dev/null
printf '%s\\n' "${COMPREPLY[@]}"
"""

# zsh completes only in its line editor, so this types into one. The widget prints every match.
ZSH = r"""zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=(${(q)1} ${(q)2} \$fpath); autoload compinit; compinit -u -D"
zpty -w shell 'all() { _main_complete; compstate[insert]=all }; zle -C all complete-word all'
zpty -w shell 'show() { print -r "<""<$BUFFER>>"; exit }; zle -N show; bindkey ^A all ^B show'
zpty -w -n shell "$0"$'\x01\x02'
zpty -r -m shell typed '*<<*>>*'
print -r -- ${${typed##*<<}%%>>*}
"""


def options_of(*command):
    return set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", run(*command, "--help").stdout, re.M))


def pages_list_every_option(folder):
    def read(path):
        return path.read_text().replace("\\-", "-")

    for section in read(BUILT / "hotwick-cli.1").split(".SS ")[1:]:
        listed = set(re.findall(r"\\fB(--[\w-]+)", section))
        assert listed == options_of(CLI, section.split()[0]) - {"--help", "--help-all"}, section
    assert read(BUILT / "hotwick-cli.1").count(".SS ") == 6

    from_glib = {"--help-all", "--help-gapplication"}
    for option in options_of(stage.BUILD / "src/ui/hotwick") - from_glib:
        for name in ["hotwick.1", "hotwick.bash", "_hotwick", "hotwick.fish"]:
            assert option in read(SOURCE / name).replace("-l ", "--"), (option, name)


def choices_are_the_programs(folder):
    """Each refusal of a wrong value lists the right ones."""
    choices = runpy.run_path(SOURCE / "generate.py")["CHOICES"]
    for command, name in [("record", "mode"), ("record", "events"), ("record", "sampler"),
                          ("report", "view"), ("report", "group"), ("export", "format")]:
        said = run(CLI, command, f"--{name}=?", SESSION, status=None).stderr.splitlines()[0]
        listed = re.split(r"from: |are: |Choose ", said)[-1].rstrip(".")
        accepted = re.split(r" \| |, | or ", listed) + ["none"] * (name == "events")
        assert set(choices[name].split()) == set(accepted), said


def check_shell(folder, complete):
    (folder / "first.hotwick").touch()
    for line, expected in CASES.items():
        offered = sorted(word.split("=")[-1] for word in complete(line))
        assert offered == expected, (line, offered)


def bash_completes(folder):
    if not Path("/usr/share/bash-completion/bash_completion").exists():
        tap.lack("bash-completion")
    check_shell(folder, lambda line: run(
        "bash", "-c", BASH, line, BUILT / "hotwick-cli", SOURCE / "hotwick.bash",
        cwd=folder).stdout.split())


def zsh_completes(folder):
    stage.need("zsh")
    check_shell(folder, lambda line: run(
        "zsh", "-fc", ZSH, line, BUILT, SOURCE, cwd=folder,
        timeout=120).stdout.split()[len(line.split()) - 1:])


def fish_completes(folder):
    stage.need("fish")
    # fish 4 adds loose matches of its own, such as --snapshot-interval for --no-.
    script = """source $argv[2]; source $argv[3]
        complete -C $argv[1] | cut -f1 | string match -- (string split ' ' $argv[1])[-1]'*'"""
    check_shell(folder, lambda line: run(
        "fish", "--no-config", "-c", script, line, BUILT / "hotwick-cli.fish",
        SOURCE / "hotwick.fish", cwd=folder,
        env=dict(os.environ, HOME=str(folder))).stdout.split())


tap.run(pages_list_every_option, choices_are_the_programs, bash_completes, zsh_completes,
        fish_completes)
