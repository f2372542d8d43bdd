"""Leaves a double-forked process that ignores SIGTERM, holds stdout and locks the file "alive".

That process tries to leave its group, and prints its id. The first one exits on a line of input.
"""

import contextlib
import fcntl
import os
import signal
import sys
import time

if os.fork() == 0:
    for leave in (os.setsid, os.setpgrp):
        with contextlib.suppress(PermissionError):
            leave()
    if os.fork() == 0:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        fcntl.flock(os.open("alive", os.O_CREAT | os.O_WRONLY), fcntl.LOCK_EX)
        print(os.getpid())
        time.sleep(120)
    os._exit(0)
if not sys.stdin.readline():
    time.sleep(120)
