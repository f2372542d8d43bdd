"""deploy/backup and deploy/restore."""

import stat

from cluster import SERVICES
from user import HeldRun, box, lighting_gj


def test_a_new_host_carries_on_from_a_backup(cluster, checkout, tmp_path):
    user, backup = cluster.admit("kim"), tmp_path / "a back-up"
    finished = user.simulate(4, cache=True)
    running = HeldRun(user, 5)
    waiting = user.submit(user.upload(box(6)))

    cluster.deploy("backup", backup)
    assert stat.S_IMODE(backup.stat().st_mode) == 0o700
    assert "does not exist yet" in cluster.refusal("backup", backup)
    assert "This cluster has data" in cluster.refusal("restore", backup)
    # The service is back, and the run was not started again.
    running.release()
    running.assert_right()
    assert user.workers_of(running.id) == [running.worker]
    cluster.compose("down", "--volumes")

    new = checkout()
    (new.folder / ".env").unlink()
    new.deploy("restore", backup)
    assert new.settings() == cluster.settings()
    new.deploy("up", *SERVICES)
    # With the same token.
    for run_id, watts in (finished, 4), (running.id, 5), (waiting, 6):
        assert user.lighting(run_id) == lighting_gj(watts)
    assert user.status(user.simulate(4, cache=True))["cached"]


def test_a_damaged_backup_is_refused(checkout, tmp_path):
    (tmp_path / "env").touch()
    (tmp_path / "volumes.tar").write_bytes(b"runs/".ljust(1024, b"x"))
    assert "damaged" in checkout().refusal("restore", tmp_path)
