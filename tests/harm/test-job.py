#!/usr/bin/env python3
"""To its shell, its terminal and its pipes, a recorded program is what it would be alone."""

import contextlib
import os
import pty
import re
import select
import shlex
import signal
import socket
import subprocess
import sys
import time
from functools import partial

from harness import (CLI, DENY_PERF, PATIENCE, PROGRAMS, Session, get_status, is_running, read_proc,
                     tap, wait_for)

# Longer than a program is given after a signal that ends the recording.
PAST_THE_GRACE = 2.5
PROMPT = "prompt> "
SEND = "44 "  # the start of /proc/PID/syscall in sendto()


class Shell:
    """An interactive bash on a terminal of its own, in which $R records a program."""

    def __init__(self, folder, prefix=()):
        self.session = folder / "profile.hotwick"
        self.unread = ""
        self.pid, self.terminal = pty.fork()
        if self.pid == 0:
            os.chdir(folder)
            for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP):
                signal.signal(number, signal.SIG_DFL)
            (folder / "record").write_text(
                f'#!/bin/sh\nexec {shlex.join(map(str, [*prefix, CLI]))} record "$@"\n')
            (folder / "record").chmod(0o700)
            os.execvpe("bash", ["bash", "--norc", "--noediting", "-i"],
                       {**os.environ, "PS1": PROMPT, "HISTFILE": "", "TERM": "dumb",
                        "R": "./record", "PYTHON": sys.executable})
        self.expect(PROMPT)

    def __enter__(self):
        return self

    def __exit__(self, kind, error, trace):
        """The shell hangs up on its jobs."""
        os.close(self.terminal)
        os.waitpid(self.pid, 0)

    def type(self, keys):
        os.write(self.terminal, keys.encode())

    def expect(self, pattern):
        """Reads up to a match, which must come before the next prompt."""
        while not (found := re.search(pattern, self.unread)):
            assert PROMPT not in self.unread, f"no “{pattern}” in: {self.unread}"
            assert select.select([self.terminal], [], [], PATIENCE)[0], f"silent: {self.unread}"
            self.unread += os.read(self.terminal, 4096).decode(errors="replace")
        assert PROMPT not in self.unread[:found.start()], f"back at the shell: {self.unread}"
        self.unread = self.unread[found.end():]
        return found

    def start(self, line):
        """Runs a line whose program says "pid=" and its id once it is ready. Returns that."""
        self.type(line + "\n")
        return int(self.expect(r"pid=(\d+)\s")[1])

    def get_status(self):
        self.expect(PROMPT)
        self.type("echo status=$?\n")
        status = int(self.expect(r"status=(\d+)\s")[1])
        self.expect(PROMPT)
        return status


def python(code):
    """It is ready once the first line of the code has run."""
    first, _, rest = code.partition("\n")
    return "$PYTHON -Sc " + shlex.quote(
        f"import os, signal, sys, time; {first}; print('pid=%d' % os.getpid(), flush=True); {rest}")


def wait_for_state(pid, is_stopped):
    wait_for(lambda: (get_status(pid, "State") == "T") == is_stopped, "a change of state")


def test_interpreter_keeps_terminal(folder, prefix):
    with Shell(folder, prefix) as shell:
        pid = shell.start("$R -- " + python("pass").replace("-Sc", "-Sic"))
        for _ in range(3):
            shell.expect(">>> ")
            wait_for(lambda: get_status(pid, "State") == "S", "the interpreter to read")
            shell.type("\x03")
            shell.expect("KeyboardInterrupt")
        time.sleep(PAST_THE_GRACE)
        shell.type("raise SystemExit(6 * 7)\n")
        assert shell.get_status() == 42
        assert Session(shell.session).info["exit_status"] == 42


def test_slow_cleanup(folder):
    with Shell(folder) as shell:
        shell.start("$R -- " + python(
            "signal.pthread_sigmask(signal.SIG_BLOCK, [2])\n"
            f"signal.sigwait([2]); time.sleep({PAST_THE_GRACE});"
            "sys.exit(7 + len(signal.sigpending()))"))
        shell.type("\x03")
        assert shell.get_status() == 7


def test_loop_stops(folder, prefix):
    loop = ("for i in 1 2; do $R -- sh -c 'echo pid=$$; [ $0 = 2 ] || exec sleep 999' $i;"
            " touch went-on; done")
    with Shell(folder, prefix) as shell:
        for line in (loop, "bash -c " + shlex.quote(loop)):
            pid = shell.start(line)
            wait_for(lambda: read_proc(pid, "comm") == "sleep\n", "the program")
            shell.type("\x03")
            assert shell.get_status() == 128 + signal.SIGINT
            assert not (folder / "went-on").exists() and not is_running(pid)
            assert Session(shell.session).info["complete"]


def test_own_process_group(folder):
    with Shell(folder) as shell:
        pid = shell.start("$R -- " + python("os.setpgid(0, 0); signal.signal(2, signal.SIG_DFL)\n"
                                            "time.sleep(999)"))
        shell.type("\x1a")
        assert shell.get_status() == 128 + signal.SIGTSTP and get_status(pid, "State") == "T"
        shell.type("fg\n")
        wait_for_state(pid, False)
        shell.type("\x03")
        assert shell.get_status() == 128 + signal.SIGINT and not is_running(pid)


def test_ignored_keys(folder):
    """Whether the program chose to ignore them, or inherited that."""
    program = "sh -c '%s echo pid=$$; read line; exit $line'"
    ignore = 'trap "" INT QUIT TSTP;'
    with Shell(folder) as shell:
        for line in ("$R -- " + program % ignore, f"({ignore} exec $R -- {program % ''})"):
            shell.start(line)
            for key, echo in (("\x03", "C"), ("\x1c", r"\\"), ("\x1a", "Z"), ("\x03", "C")):
                shell.type(key)
                shell.expect(r"\^" + echo)
            wait_for(shell.session.exists, "the session")
            shell.type("9\n")
            assert shell.get_status() == 9
            shell.session.unlink()


def test_suspend(folder):
    """By the key, by the program itself, and by the key once something else has stopped it."""
    with Shell(folder) as shell:
        pid = shell.start("$R -- sh -c 'echo pid=$$; read line; kill -TSTP $$; read line; exit 5'")
        for keys in ("\x1a", "\n", None):
            if keys is None:
                os.kill(pid, signal.SIGSTOP)
                wait_for_state(pid, True)
            shell.type(keys or "\x1a")
            assert shell.get_status() == 128 + signal.SIGTSTP
            shell.type("fg\n")
            wait_for_state(pid, False)
        shell.type("\n")
        assert shell.get_status() == 5


def test_suspend_by_sigstop(folder):
    """As top does, once it has put the terminal back."""
    with Shell(folder) as shell:
        pid = shell.start("$R -- " + python(
            "signal.signal(signal.SIGTSTP, lambda *_: os.kill(os.getpid(), signal.SIGSTOP))\n"
            "input(); sys.exit(5)"))
        wait_for(lambda: get_status(pid, "State") == "S", "the program to read")
        shell.type("\x1a")
        assert shell.get_status() == 128 + signal.SIGTSTP
        shell.type("fg\n")
        wait_for_state(pid, False)
        shell.type("\n")
        assert shell.get_status() == 5


def test_followed_program_suspends(folder):
    """A static program where perf is denied, which is traced and keeps starting threads."""
    def get_states():
        return {get_status(tid, "State") for tid in os.listdir(f"/proc/{pid}/task")} - {None}

    with Shell(folder, DENY_PERF) as shell:
        pid = shell.start("$R -- " + shlex.quote(str(PROGRAMS / "followed")) + " terminal")
        for _ in range(3):
            shell.type("\x1a")
            assert shell.get_status() == 128 + signal.SIGTSTP
            wait_for(lambda: get_states() <= {"t", "T"}, "every thread to stop")
            used = read_proc(pid, "schedstat")
            time.sleep(0.1)
            assert get_states() <= {"t", "T"}
            assert int(read_proc(pid, "schedstat").split()[0]) < int(used.split()[0]) + 5e6
            shell.type("fg\n")
            wait_for(lambda: "R" in get_states(), "the program to go on")
        shell.type("\n")
        assert shell.get_status() == 42
        session = Session(shell.session)
        assert session.info["sampler"] == "ptrace" and session.sum("samples", "work_in_thread") > 0


def test_children_are_not_awaited_after_interrupt(folder):
    with Shell(folder) as shell:
        child = shell.start("$R --wait-children -- sh -c "
                            "'trap \"\" INT; sleep 999 & trap - INT; echo pid=$!; read line'")
        try:
            shell.type("\x03")
            assert shell.get_status() == 128 + signal.SIGINT and is_running(child)
        finally:
            os.kill(child, signal.SIGKILL)


@contextlib.contextmanager
def started(*command, **options):
    with subprocess.Popen(command, process_group=0, **options) as process:
        try:
            yield process
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)


def test_interrupt_detaches(folder):
    with started(PROGRAMS / "scenario", "work", "999000") as target, Shell(folder) as shell:
        shell.type(f"$R --sampler=ptrace --pid={target.pid}\n")
        wait_for(shell.session.exists, "the session")
        shell.type("\x03")
        assert shell.get_status() == 0 and get_status(target.pid, "TracerPid") == "0"
        assert target.poll() is None


def test_sent_signal_ends_recording(folder):
    with Shell(folder) as shell:
        pid = shell.start("$R -- sh -c 'trap \"echo got-$((1+1))\" INT; echo pid=$$; sleep 999 &"
                          " wait; wait'")
        group = os.getpgid(pid)
        try:
            os.kill(group, signal.SIGINT)
            shell.expect("got-2")
            os.kill(group, signal.SIGTERM)
            shell.expect("still running")
            assert shell.get_status() == 0 and is_running(pid)
        finally:
            os.killpg(group, signal.SIGKILL)


def read_to_end(fd):
    text = b""
    while True:
        assert select.select([fd], [], [], PATIENCE)[0], "the stream stays open"
        if not (more := os.read(fd, 4096)):
            return text
        text += more


def record_script(folder, script, *arguments, prefix=(), **options):
    return started(*prefix, CLI, "record", "-o", folder / "out", "--", "bash", "-c", script,
                   *arguments, **options)


def test_closed_outputs(folder, prefix):
    """The program waits until the other end has seen the stream close."""
    def make_sockets():
        return [end.detach() for end in socket.socketpair()]

    for make, streams, script in [
        (os.pipe, ["stdout"], "echo hi; exec >&-"),
        (make_sockets, ["stdout"], "echo hi; exec >/dev/null"),
        (os.pipe, ["stderr"], "echo hi >&2; exec 2>&-"),
        (make_sockets, ["stdout", "stderr"], "echo hi; exec &>/dev/null"),
        (os.pipe, [], "fd=$0; echo hi >&$fd; exec {fd}>&-"),
    ]:
        ours, theirs = make()
        options = {"stderr": subprocess.DEVNULL, **dict.fromkeys(streams, theirs)}
        with record_script(folder, script + "; read line; exit 3", str(theirs), prefix=prefix,
                           stdin=subprocess.PIPE, pass_fds=[] if streams else [theirs],
                           **options) as recorder:
            os.close(theirs)
            assert read_to_end(ours) == b"hi\n"
            os.close(ours)
            recorder.communicate(timeout=PATIENCE)
            assert recorder.returncode == 3 and Session(folder / "out").info["complete"]


def test_closed_input(folder):
    with record_script(folder, "exec <&-; sleep 999", stdin=subprocess.PIPE) as recorder:
        poll = select.poll()
        poll.register(recorder.stdin, select.POLLERR)
        assert poll.poll(PATIENCE * 1000), "the stream stays open"


def test_messages_still_arrive(folder):
    """When the program only sets standard error aside, or others hold the pipe open."""
    for prefix, script in [((), "{ sleep 0.8; } 2>/dev/null; exit"),
                           (("sh", "-c", '"$@"; exit', "sh"), "exec 2>&-; sleep 0.8")]:
        with record_script(folder, script, prefix=prefix, stderr=subprocess.PIPE) as recorder:
            assert b"Wrote " in recorder.communicate(timeout=PATIENCE)[1]


def test_streams_closed_from_the_start(folder):
    script = "for fd in 0 1 2; do [ -e /proc/$$/fd/$fd ] && exit 1; done; exit 3"
    with record_script(folder, script, prefix=["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh"]) as run:
        assert run.wait(PATIENCE) == 3 and Session(folder / "out").info["complete"]


def get_ticks(pid):
    return sum(map(int, read_proc(pid, "stat").rsplit(")", 1)[1].split()[11:13]))


def find_tracer(recorder):
    children = read_proc(recorder, f"task/{recorder}/children").split()
    return next(int(pid) for pid in children if "tracer" in read_proc(pid, "comm"))


def test_ptrace_target_runs_on(folder):
    """The recorder's whole job is suspended at a moment when the target is being held."""
    path = folder / "out"
    with started(PROGRAMS / "scenario", "work", "999000") as target, \
         started(CLI, "record", "-o", path, "--sampler=ptrace", f"--pid={target.pid}",
                 stderr=subprocess.DEVNULL,
                 preexec_fn=lambda: signal.signal(signal.SIGTSTP, signal.SIG_DFL)) as recorder:
        def let_run(ticks):
            goal = get_ticks(target.pid) + ticks
            wait_for(lambda: get_ticks(target.pid) >= goal, "the target to go on")

        wait_for(path.exists, "the session")
        for number in [signal.SIGSTOP, signal.SIGTSTP] * 10:
            deadline = time.monotonic() + 0.1
            while get_status(target.pid, "TracerPid") == "0" and time.monotonic() < deadline:
                pass
            os.killpg(recorder.pid, number)
            assert os.WIFSTOPPED(os.waitpid(recorder.pid, os.WUNTRACED)[1])
            let_run(2)
            os.killpg(recorder.pid, signal.SIGCONT)

        # No stack gets the time of a long suspension.
        os.killpg(recorder.pid, signal.SIGSTOP)
        tracer = find_tracer(recorder.pid)
        wait_for(lambda: read_proc(tracer, "syscall").startswith(SEND), "the tracer to wait")
        let_run(50)
        os.killpg(recorder.pid, signal.SIGCONT)
        wait_for(lambda: "suspended" in Session(path).warnings, "the warning")
        recorder.terminate()
        assert recorder.wait(PATIENCE) == 0 and not is_running(tracer)
    assert Session(path).sum("cpu", r"^\[unsampled\]") > 0.4e9


def test_killed_tracer(folder):
    path = folder / "out"
    with started(PROGRAMS / "scenario", "work", "999000") as target, \
         started(CLI, "record", "-o", path, "--sampler=ptrace", f"--pid={target.pid}") as recorder:
        wait_for(path.exists, "the session")
        os.kill(find_tracer(recorder.pid), signal.SIGKILL)
        wait_for(lambda: "tracer process was killed" in Session(path).warnings, "the warning")
        assert get_status(target.pid, "State") == "R"


tap({**{f"/job/{test.__name__[5:].replace('_', '-')}{suffix}": partial(test, prefix=prefix)
        for test in (test_interpreter_keeps_terminal, test_loop_stops, test_closed_outputs)
        for suffix, prefix in (("", ()), ("/timer", DENY_PERF))},
     **{"/job/" + test.__name__[5:].replace("_", "-"): test
        for test in (test_slow_cleanup, test_own_process_group, test_ignored_keys, test_suspend,
                     test_children_are_not_awaited_after_interrupt, test_interrupt_detaches,
                     test_sent_signal_ends_recording, test_closed_input, test_messages_still_arrive,
                     test_streams_closed_from_the_start, test_ptrace_target_runs_on,
                     test_killed_tracer, test_suspend_by_sigstop, test_followed_program_suspends)}})
