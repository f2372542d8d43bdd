"""Prints each place where it finds the secret. Its argument is the worker's process id."""

import contextlib
import os
import sys

worker = f"/proc/{sys.argv[1]}"


def read(path):
    with open(path, "rb") as file:
        return file.read()


def search(place, sources, look):
    for source in sources:
        with contextlib.suppress(OSError):
            if b"planted-secret" in look(source):
                print(place)
                return


search("environment", os.environb.values(), bytes)
search("descriptor", range(3, 256), lambda number: os.pread(number, 100, 0))
search("proc environ", [f"{worker}/environ"], read)
search("proc cmdline", [f"{worker}/cmdline"], read)
search(
    "proc fd",
    [f"{worker}/fd/{n}" for n in range(256)],
    lambda p: os.fsencode(os.readlink(p)),
)
print("searched")
