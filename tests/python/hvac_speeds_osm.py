"""Write speeds.osm: a multi-speed and a variable-speed DX coil, each with COPs of 5 and 4.

Argument: the SDK's folder.
"""

import os
import sys

sys.path.insert(0, sys.argv[1])

from openstudio import model as m

model = m.Model()
staged, variable = m.CoilCoolingDXMultiSpeed(model), m.CoilCoolingDXVariableSpeed(model)
for cop in (5, 4):
    stage = m.CoilCoolingDXMultiSpeedStageData(model)
    speed = m.CoilCoolingDXVariableSpeedSpeedData(model)
    assert stage.setGrossRatedCoolingCOP(cop) and speed.setReferenceUnitGrossRatedCoolingCOP(cop)
    assert staged.addStage(stage) and variable.addSpeed(speed)
assert variable.setNominalSpeedLevel(1)
for name, coil in (("Staged", staged), ("Variable", variable)):
    coil.setName(name)
    unit = m.AirLoopHVACUnitarySystem(model)
    assert unit.setCoolingCoil(coil) and unit.addToNode(m.AirLoopHVAC(model).supplyOutletNode())
assert model.save("speeds.osm", True)
os._exit(0)
