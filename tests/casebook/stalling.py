"""Ways in which a Python program's CPU keeps its GPU waiting. They need no CUDA, so the tests without a GPU plant them
too, in every version of Python."""

import gc
import multiprocessing
import os
import queue
import threading
import time


def augment():
    for _ in range(120):
        sum(range(10_000))


def poll_for_input():
    time.sleep(0.015)


def receive_reply(ends):
    """Waits for a message that does not come in time."""
    assert not ends[0].poll(0.015)


def serve(take, give):
    while take():
        augment()
        give(True)


def next_batch(ask, take):
    ask(True)
    take()


def log_metrics():
    while True:
        sum(range(1000))


def read_sensor():
    """It lets go of the GIL for a moment, as most calls into a library do."""
    for _ in range(3):
        time.sleep(0.0001)


def tidy_up(_kept):
    gc.collect()


def crowd_one_core():
    """Leaves this thread one core, which it must share with four processes that spin."""
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    for _ in range(4):
        multiprocessing.get_context("fork").Process(target=log_metrics, daemon=True).start()


def plant(name):
    """Sets up the stall of that name, and returns it."""
    if name == "sleeping":
        return poll_for_input
    if name == "io":
        ends = multiprocessing.Pipe()
        return lambda: receive_reply(ends)
    if name == "lock":
        wishes, batches = queue.Queue(), queue.Queue()
        threading.Thread(target=serve, args=(wishes.get, batches.put), daemon=True).start()
        return lambda: next_batch(wishes.put, batches.get)
    if name == "worker":
        near, far = multiprocessing.Pipe()
        multiprocessing.get_context("fork").Process(target=serve, args=(far.recv, far.send), daemon=True).start()
        return lambda: next_batch(near.send, near.recv)
    if name == "gil":
        threading.Thread(target=log_metrics, daemon=True).start()
        return read_sensor
    if name == "gc":
        kept = [[index] for index in range(500_000)]
        return lambda: tidy_up(kept)
    if name == "no-core":
        crowd_one_core()
    return augment
