"""scenes.py SCENE [ARGUMENT...]: programs whose true profile is known. One that is timed prints the
CPU seconds of its parts as JSON. A comment that starts with "line:" names its line for tests."""

import ctypes
import json
import sys
import threading
import time

spent = {}


def timed(function, seconds):
    start = time.thread_time()
    while time.thread_time() - start < seconds:
        function()
    spent[function.__name__] = spent.get(function.__name__, 0) + time.thread_time() - start


def heavy():
    total = 0
    for i in range(100):
        total += 1
    while total < 60000: total = total + 1  # noqa: E701, line: heavy


def medium():
    total = 0
    while total < 60000: total = total + 1  # noqa: E701, line: medium


def light():
    total = 0
    while total < 60000: total = total + 1  # noqa: E701, line: light


def split(seconds="0.8"):
    timed(heavy, 0.6 * float(seconds))
    timed(medium, 0.3 * float(seconds))
    timed(light, 0.1 * float(seconds))


def serve(scene):
    """Says that it is ready, and plays a scene for each line of input."""
    print("ready", flush=True)
    for _ in sys.stdin:
        spent.clear()
        globals()[scene]()
        print(json.dumps(spent, separators=(",", ":")), flush=True)


class Größe:
    def 計算(self):
        light()


class First:
    def run(self):
        light()


class Second:
    def run(self):
        light()


def produce():
    light()
    yield


async def respond():
    light()


def recurse(depth):
    return recurse(depth - 1) if depth else light()


def shapes():
    """Each way for one function to be reached from another."""
    libc = ctypes.CDLL(None)

    @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
    def compare(first, second):
        light()
        return 0

    def sort():
        libc.qsort((ctypes.c_int * 2)(), 2, 4, compare)

    def generate():
        list(produce())

    def wait():
        try:
            respond().send(None)
        except StopIteration:
            pass

    def descend():
        recurse(500)

    def encode():
        json.dumps([object()], default=lambda _: light())

    for part in sort, generate, wait, descend, encode, Größe().計算, First().run, Second().run:
        timed(part, 0.06)


def nap(ready):
    ready.set()
    time.sleep(1000)  # line: nap


class Waiter(threading.Thread):
    def __init__(self, lock):
        super().__init__(name="waits for a lock, with a long name", daemon=True)
        self.lock = lock
        vars(self)["as a dict"] = True

    def run(self):
        self.lock.acquire()  # line: lock


def sleepers():
    ready, lock = threading.Event(), threading.Lock()
    lock.acquire()
    threading.Thread(target=nap, args=[ready], name="schläft", daemon=True).start()
    Waiter(lock).start()
    ready.wait()
    worker = threading.Thread(target=timed, args=[medium, 0.1], name="worker")
    worker.start()
    worker.join()
    print("asleep", flush=True)
    sys.stdin.read()


def threaded():
    worker = threading.Thread(target=split, name="worker")
    worker.start()
    worker.join()


def in_child(name):
    timed(globals()[name], 0.15)


def processes():
    import multiprocessing

    # The child of a fork must name again what its parent has named.
    timed(heavy, 0.05)
    for method, name in ("fork", "heavy"), ("spawn", "medium"), ("forkserver", "light"):
        child = multiprocessing.get_context(method).Process(target=in_child, args=[name])
        child.start()
        child.join()
        assert child.exitcode == 0


kept = []


def allocate(size):
    return bytearray(size)


def keep_large():
    kept.append(allocate(300000))  # line: large
    kept.append(allocate(100000))  # line: smaller


def keep_small():
    chain = None
    for _ in range(400000):
        chain = (chain, None)
    kept.append(chain)


def drop():
    allocate(200000)


def heap():
    for _ in range(50):
        keep_large()
        drop()
    keep_small()
    # These get the same addresses, one after another.
    for number in range(1, 21):
        scope = {"allocate": allocate}
        exec(f"def made_{number:02}(): allocate({number * 100000})\nmade_{number:02}()", scope)
        scope.clear()


def arrays():
    import numpy

    def leak():
        kept.append(numpy.ones(125000))  # line: numpy

    def use():
        numpy.ones(250000).sum()

    for _ in range(40):
        leak()
        use()


def through_numpy():
    import numpy

    def callback(value):
        light()

    def apply():
        numpy.frompyfunc(callback, 1, 1)(numpy.arange(3))

    timed(apply, 0.3)


def churn(rounds):
    """Creates and frees code in several threads, and leaves one at it when the process ends."""
    import zlib

    def work(seed, count):
        digest = seed
        for number in range(count):
            scope = {}
            name = f"made_{seed}_{number}"
            source = (f"def {name}(n):\n return n if n < 2 else {name}(n - 1) + 1\n"
                      f"class C:\n def __init__(self): self.v = sum(i for i in range({name}(150)))")
            exec(compile(source, f"<{name}>", "exec"), scope)
            digest = zlib.crc32(str(scope["C"]().v + number).encode() * 2000, digest)
            scope.clear()
        spent[str(seed)] = digest

    threads = [threading.Thread(target=work, args=[seed, int(rounds)]) for seed in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    threading.Thread(target=work, args=[3, 10**9], daemon=True).start()


def nest():
    """Does a fixed amount of work, thousands of frames deep inside the interpreter."""
    nested = ()
    for _ in range(20000):
        nested = (nested,)
    for _ in range(200):
        hash(nested)


def bursts():
    for _ in range(300):
        timed(light, 0.0005)
        time.sleep(0.002)  # line: pause


def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def calls(seconds="0.5"):
    """Enters and leaves frames without pause, also where the interpreter needs memory for them."""
    def at(depth):
        return at(depth - 1) if depth else sorted([9, 8], key=fibonacci)

    def sweep():
        for depth in range(0, 300, 30):
            at(depth)
        for _ in range(200):
            sorted([0, 1, 0, 1], key=fibonacci)

    timed(sweep, float(seconds))


def fill():
    for _ in range(1000):
        bytes(1000)
    light()


def damage():
    """Leaves wild pointers, for a while, where only a profiler or a traceback would follow them."""
    import mmap

    def victim():
        timed(fill, 0.03)
        time.sleep(0.01)

    closed = mmap.mmap(-1, 4096, prot=0)
    address = ctypes.c_void_p.from_address(id(closed) + 16).value
    code = victim.__code__
    words = (ctypes.c_size_t * 20).from_address(id(code))
    for member in code.co_filename, code.co_linetable:
        index = list(words).index(id(member))
        for wild in address, 2**64 - 8, id(words):
            words[index] = wild
            victim()
        words[index] = id(member)


def run_suite(folder):
    import unittest

    sys.path.append(folder)
    sys.dont_write_bytecode = True
    result = unittest.TestResult()
    names = "code frame generators coroutines asyncgen genexps scope sys_setprofile sys_settrace"
    unittest.defaultTestLoader.loadTestsFromNames(f"test_{x}" for x in names.split()).run(result)
    spent["failed"] = sorted(test.id() for test, _ in result.failures + result.errors)
    spent["passed"] = result.testsRun - len(spent["failed"]) - len(result.skipped)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
    print(json.dumps(spent, sort_keys=True))
