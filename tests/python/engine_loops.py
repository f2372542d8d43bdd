"""Print, as JSON, the loops and zone equipment of the engine's own HVAC Topology report, under the
keys of loop_facts.py.

Arguments: the SDK's folder, which it does not need, and an eplusout.sql.
"""

import json
import sqlite3
import sys
from collections import defaultdict

results = sqlite3.connect(f"file:{sys.argv[2]}?immutable=1", uri=True)


def rows(table):
    found = defaultdict(dict)
    query = "SELECT RowName, ColumnName, Value FROM TabularDataWithStrings WHERE TableName = ?"
    for row, column, value in results.execute(query, [f"{table} Component Arrangement"]):
        # An empty table has one row, named None.
        if row.isdigit():
            found[int(row)][column] = value.strip()
    return [found[row] for row in sorted(found)]


facts = defaultdict(list, {"air loops": [], "plant loops": [], "zone equipment": []})


def add(key, name):
    if name and name not in facts[key]:
        facts[key].append(name)


for row in rows("Air Loop Supply Side"):
    place = f"air loop {row['Airloop Name']}"
    add("air loops", row["Airloop Name"])
    add(f"{place}: supply", row["Component Name"])
    if row["Component Type"] != "AIRLOOPHVAC:OUTDOORAIRSYSTEM":
        add(f"parts of {row['Component Name']}", row["Sub-Component Name"])
    elif row["Sub-Component Type"] != "OUTDOORAIR:MIXER":
        add(f"{place}: outdoor air equipment", row["Sub-Component Name"])

for row in rows("Air Loop Demand Side"):
    if row["Zone Name"]:
        place = f"air loop {row['Airloop Name']}"
        add(f"{place}: zones", row["Zone Name"])
        add(f"{place}: way to {row['Zone Name']}", row["Terminal Unit Name"])
        for path in ("Supply", "Return"):
            if row[f"{path} Path Component Type"].endswith("PLENUM"):
                add(f"{place}: way to {row['Zone Name']}", row[f"{path} Path Component Name"])

sides = defaultdict(lambda: ([], defaultdict(list), []))
for row in rows("Plant Loop"):
    add("plant loops", row["Loop Name"])
    before, branches, after = sides[f"plant loop {row['Loop Name']}: {row['Side']}"]
    if row["Component Name"]:
        # Only the first component of a parallel branch names the splitter.
        if row["Splitter Name"] or row["Branch Name"] in branches:
            branches[row["Branch Name"]].append(row["Component Name"])
        else:
            (after if branches else before).append(row["Component Name"])
for key, (before, branches, after) in sides.items():
    facts[key] = before + sorted(f"({' > '.join(it)})" for it in branches.values()) + after

for row in rows("Zone Equipment"):
    if row["Component Type"] == "ZONEHVAC:AIRDISTRIBUTIONUNIT":
        add(f"parts of {row['Sub-Component Name']}", row["Sub-Sub-Component Name"])
    elif row["Component Name"]:
        add("zone equipment", f"{row['Component Name']} in {row['Zone Name']}")
        add(f"parts of {row['Component Name']}", row["Sub-Component Name"])
print(json.dumps(facts))
