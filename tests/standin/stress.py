"""The same for Python's frames, which come and go as fast as they can: stress.py LIBRARY"""

import ctypes
import gc
import os
import sys
import threading
import time

cuda = ctypes.CDLL(sys.argv[1])
libc = ctypes.CDLL(None)
cuda.cuInit(0)


def descend(depth):
    return 0 if depth == 0 else 1 + sum(map(descend, [depth - 1]))


def count(limit):
    try:
        yield from (number for number in range(limit))
        raise ValueError
    except ValueError:
        yield limit


def compile_and_drop():
    names = {}
    exec("def made(): return 7\nresult = made()", names)
    gc.collect(0)
    return names["result"] == 7


def sleep_in_c():
    descend(50)
    return libc.usleep(50) == 0


def fork():
    child = os.fork()
    if child == 0:
        os._exit(0 if all(descend(100) == 100 for _ in range(100)) else 1)
    return os.waitpid(child, 0)[1] == 0


def repeat(check, until):
    cuda.standInLaunch(b"_Z4stepv", 1, ctypes.c_ulong(30))
    while time.monotonic() < until:
        if not check():
            print("failed:", check.__name__)


sys.setswitchinterval(1e-4)
checks = [lambda: descend(300) == 300, lambda: sum(count(50)) == 1275, compile_and_drop, sleep_in_c]
threads = [threading.Thread(target=repeat, args=(check, time.monotonic() + 0.15)) for check in checks]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
repeat(fork, time.monotonic() + 0.03)
print("done")
