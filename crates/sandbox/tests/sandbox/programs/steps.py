"""Runs each argument as a statement, and prints "ok" or the name of its OS error.

Any other error is a mistake in the test, and ends the program.
"""

import ctypes
import errno
import fcntl
import mmap
import os
import resource
import signal
import socket
import sys
import time

libc = ctypes.CDLL(None, use_errno=True)


def call(number, *arguments):
    """Makes a system call by its number."""
    words = [ctypes.c_long(a) if isinstance(a, int) else a for a in arguments]
    result = libc.syscall(ctypes.c_long(number), *words)
    if result == -1:
        raise OSError(ctypes.get_errno(), "refused")
    return result


def reap(pid):
    """Ends the child of a fork, and waits for it in the parent."""
    if pid == 0:
        os._exit(0)
    os.waitpid(pid, 0)


def write(path, size=1):
    with open(path, "wb") as file:
        file.write(b"x" * size)


names = {m.__name__: m for m in (ctypes, fcntl, mmap, os, resource, signal, socket, sys, time)}
names.update(call=call, reap=reap, write=write)
for step in sys.argv[1:]:
    try:
        exec(step, names)  # noqa: S102 (the steps are the test's own text)
        print("ok")
    except OSError as error:
        print(errno.errorcode[error.errno])
# An orderly exit can crash while a step's threads are still starting.
os._exit(0)
