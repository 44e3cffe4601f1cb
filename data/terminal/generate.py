#!/usr/bin/env python3
"""Writes hotwick-cli's man page and shell completions from what its --help prints.

Usage: generate.py HOTWICK_CLI MAN BASH ZSH FISH
"""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
OPTION = re.compile(r"^  (?:-(\w), )?--([\w-]+)(?:=(\S+))? +(.+)$", re.MULTILINE)

# tests/install/test-terminal.py checks these against what the program accepts.
CHOICES = {
    "mode": "cpu wall calls alloc calls,alloc coverage heap",
    "events": "marks jit gc exceptions threads pool locks loads classes transitions async none",
    "sampler": "auto agent kernel ptrace runtime",
    "view": "flat tree callers lines disassembly types memory heap dominators"
            " waits locks events frames marks processes coverage",
    "format": "html folded svg speedscope callgrind pprof lcov hotwick",
    "group": "none process thread module",
    "wait": "running lock condition sleep io child processor other",
    "metric": "cpu wall await samples calls bytes allocations leaked"
              " suppressed peak temporary mmap mmap-leaked",
}


@dataclass
class Option:
    letter: str
    name: str
    value: str
    text: str


@dataclass
class Command:
    name: str
    summary: str
    usage: str
    description: str
    options: list[Option]
    examples: list[str]


def ask(*command: str) -> str:
    environment = dict(os.environ, LC_ALL="C.UTF-8", LANGUAGE="C")
    return subprocess.check_output(command, env=environment, encoding="utf-8")


def read_command(program: str, name: str, summary: str) -> Command:
    usage, description, *_, options, examples = ask(program, name, "--help").strip().split("\n\n")
    return Command(name, summary, usage.split(name, 1)[1].strip(), description,
                   [Option(*parts) for parts in OPTION.findall(options)],
                   [line.strip() for line in examples.splitlines()[1:]])


def read_commands(program: str) -> list[Command]:
    listed = ask(program, "--help").split("Commands:\n")[1].split("\n\n")[0]
    return [read_command(program, *line.split(None, 1)) for line in listed.splitlines()]


def roff(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq").replace("…", "...")
    return re.sub(r"[^\x00-\x7f]", lambda found: rf"\[u{ord(found[0]):04X}]", text)


def describe(command: Command) -> list[str]:
    lines = [f".SS {command.name}", roff(command.description)]
    for option in command.options:
        short = rf"\fB\-{option.letter}\fR, " if option.letter else ""
        value = rf"=\fI{roff(option.value)}\fR" if option.value else ""
        lines += [".TP", rf"{short}\fB\-\-{roff(option.name)}\fR{value}", roff(option.text)]
        if any(word not in option.text for word in CHOICES.get(option.name, "").split()):
            lines += [".br", "Values: " + " | ".join(CHOICES[option.name].split())]
    return lines


def write_man(commands: list[Command], version: str) -> str:
    return (HERE / "hotwick-cli.1.in").read_text(encoding="utf-8").format(
        version=version,
        synopsis="\n.br\n".join(f".B hotwick\\-cli {command.name}\n{roff(command.usage)}"
                                for command in commands),
        commands="\n".join(line for command in commands for line in describe(command)),
        examples="\n".join(roff(line) for command in commands for line in command.examples))


def write_bash(commands: list[Command]) -> str:
    def words(command: Command) -> str:
        return " ".join(f"--{each.name}{'=' if each.value else ''}" for each in command.options)

    text = (HERE / "hotwick-cli.bash.in").read_text(encoding="utf-8")
    text = text.replace("@COMMANDS@", " ".join(command.name for command in commands))
    text = text.replace("@OPTIONS@", "\n".join(
        f"    {command.name}) options='--help {words(command)}' ;;" for command in commands))
    return text.replace("@CHOICES@", "\n".join(
        f"    --{name}) choices='{values}' ;;" for name, values in CHOICES.items()))


def quote(text: str) -> str:
    """Good for zsh, and for fish as long as the text has no backslash."""
    return "'" + text.replace("'", r"'\''") + "'"


def zsh_option(option: Option) -> list[str]:
    text = re.sub(r"[][:]", r"\\\g<0>", option.text)
    action = {"output": "_files", "pid": "_pids"}.get(option.name, " ")
    if option.name in CHOICES:
        action = f"({CHOICES[option.name]})"
    value, joint = (f":{option.value}:{action}", "=") if option.value else ("", "")
    short = [quote(f"-{option.letter}[{text}]{value}")] if option.letter else []
    return [quote(f"*--{option.name}{joint}[{text}]{value}"), *short]


def write_zsh(commands: list[Command]) -> str:
    lines = ["#compdef hotwick-cli", "", "local -a commands=("]
    lines += ["  " + quote(f"{command.name}:{command.summary}") for command in commands]
    lines += [")", "if (( CURRENT == 2 )); then", "  _describe command commands", "  return", "fi",
              "shift words", "(( CURRENT-- ))", "case $words[1] in"]
    for command in commands:
        rest = "'(-)1:program:_command_names -e' '*:argument:_files'"
        specs = [spec for option in command.options for spec in zsh_option(option)]
        specs.append(rest if "PROGRAM" in command.usage else "'*:profile:_files'")
        lines.append(f"  {command.name}) _arguments -S " + " \\\n    ".join(specs) + " ;;")
    return "\n".join(lines + ["esac", ""])


def write_fish(commands: list[Command]) -> str:
    lines = []
    for command in commands:
        lines.append(f"complete -c hotwick-cli -n __fish_use_subcommand -f -a {command.name}"
                     f" -d {quote(command.summary)}")
        for option in command.options:
            line = f"complete -c hotwick-cli -n '__fish_seen_subcommand_from {command.name}'"
            line += f" -l {option.name}" + (f" -s {option.letter}" if option.letter else "")
            if option.value:
                line += " -r" if option.name == "output" else " -x"
            if option.name in CHOICES:
                line += f" -a {quote(CHOICES[option.name])}"
            lines.append(f"{line} -d {quote(option.text)}")
    return "\n".join(lines + [""])


def main() -> None:
    program = os.path.abspath(sys.argv[1])
    commands = read_commands(program)
    texts = [write_man(commands, ask(program, "--version").split()[1]), write_bash(commands),
             write_zsh(commands), write_fish(commands)]
    for path, text in zip(sys.argv[2:], texts, strict=True):
        Path(path).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
