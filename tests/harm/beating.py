"""Records programs/beats.c, a light program whose session shows how far it got."""

import os
import re

from harness import METRICS, OWN_PROGRAMS, SETTINGS, Recording, Session, read_proc, wait_for


class Beating(Recording):
    def __init__(self, folder, setting, prefix=()):
        self.mode, options, restriction = SETTINGS[setting]
        self.metric = METRICS[self.mode]
        self.log = folder / "beats"
        super().__init__(folder / "beats.hotwick", options, [OWN_PROGRAMS / "beats", self.log],
                         [*prefix, *restriction])

    def begin(self):
        """Waits for the target and the file."""
        self.target = int(self.ask()[0])
        self.supervisor = next(int(pid) for pid in self.list_children()
                               if "supervi" in read_proc(pid, "comm"))
        wait_for(self.path.exists, "the session")

    def list_children(self):
        pid = self.recorder.pid
        return " ".join(read_proc(pid, f"task/{tid}/children")
                        for tid in os.listdir(f"/proc/{pid}/task")).split()

    def let_beat(self, more):
        goal = len(self.get_times()) + more
        wait_for(lambda: len(self.get_times()) >= goal, "the target to go on")

    def get_times(self):
        """When each beat ended, by time.monotonic()."""
        return [int(line) / 1e9 for line in re.findall(r"(\d+)\n", self.log.read_text())]

    def open_session(self):
        """Returns the session, and the last beat in it."""
        session = Session(self.path)
        stacks = session.get_stacks(self.metric) if session.info["samples"] else []
        return session, max((stack.count(";descend") for stack, _ in stacks), default=0)

    def end(self, *statuses):
        """The target must end as it would without Hotwick."""
        status, output = self.finish()
        assert output == "done\n", f"the target said “{output}”"
        assert status in statuses, f"status {status}"
