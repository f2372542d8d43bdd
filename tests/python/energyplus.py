#!/usr/bin/env python3
"""Stand in for the program of a full installation, on the real library beside this file."""

import ctypes
import os
import sys

print("The user's own EnergyPlus", flush=True)
engine = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "libenergyplusapi.so"))
engine.stateNew.restype = ctypes.c_void_p
arguments = (ctypes.c_char_p * len(sys.argv))(*map(os.fsencode, sys.argv))
sys.exit(engine.energyplus(ctypes.c_void_p(engine.stateNew()), len(sys.argv), arguments))
