"""The casebook's stalls, between launches on the stand-in: stalling_steps.py LIBRARY STALL"""

import ctypes
import sys

import stalling

cuda = ctypes.PyDLL(sys.argv[1])
cuda.cuInit(0)
stall = stalling.plant(sys.argv[2])
for _ in range(25):
    cuda.standInLaunch(b"_Z5relaxv", 1, ctypes.c_ulong(30))
    stall()
