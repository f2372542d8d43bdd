"""Write the OSM and EnergyPlus dictionaries that are compiled into the SDK.

Run at install time, in the SDK's folder, with the two file names as arguments.
"""

import os
import sys

sys.path.insert(0, os.getcwd())

import openstudio

for kind, name in zip(("OpenStudio", "EnergyPlus"), sys.argv[1:]):
    idd = openstudio.IddFactory.instance().getIddFile(openstudio.IddFileType(kind))
    if not idd.save(openstudio.path(name), True):
        sys.exit(f"{name} could not be written")
