"""Does what measures and their libraries commonly do."""

import asyncio
import concurrent.futures
import hashlib
import json
import os
import pathlib
import shutil
import sqlite3
import ssl
import subprocess
import tempfile
import uuid
import zipfile

folder = pathlib.Path("a/b")
folder.mkdir(parents=True)
(folder / "empty").touch()
(folder / "data.json").write_text(json.dumps({"zone": "Café"}, ensure_ascii=False))
shutil.copytree("a", "copy")
shutil.move("copy/b/data.json", "moved.json")
shutil.rmtree("copy")
assert (folder / "empty").exists()

with tempfile.NamedTemporaryFile() as scratch, zipfile.ZipFile(scratch, "w") as archive:
    archive.write("moved.json")
with sqlite3.connect("results.sql") as database:
    database.execute("create table t as select 21 as n")
    assert database.execute("select n * 2 from t").fetchone() == (42,)
with concurrent.futures.ThreadPoolExecutor(4) as pool:
    assert sum(pool.map(abs, range(-4, 0))) == 10

assert subprocess.check_output("echo piped | tr a-z A-Z", shell=True) == b"PIPED\n"
with subprocess.Popen(["sleep", "60"], stdout=subprocess.DEVNULL) as sleeper:
    sleeper.terminate()
assert sleeper.returncode == -15
assert asyncio.run(asyncio.sleep(0, "awake")) == "awake"
assert hashlib.sha256(uuid.uuid4().bytes).digest_size == 32
assert ssl.create_default_context().check_hostname
assert os.cpu_count() > 0

with open("/dev/stdout", "w") as output:
    print(json.loads(pathlib.Path("moved.json").read_text())["zone"], file=output)
