"""Real simulations from three users, while containers die, are cut off and come back."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from cluster import log_of
from host import docker, inspect, until
from user import HeldRun, box, lighting_gj


def logged(worker, message, **fields):
    """The runs about which a worker logged this."""
    wanted = {"message": message, **fields}.items()
    return [line["run_id"] for line in log_of(worker) if wanted <= line.items()]


def test_each_accepted_job_has_exactly_one_result(cluster):
    cluster.up("--scale", "worker=3")
    workers, network = cluster.containers("worker"), f"{cluster.name}_queue"
    users = ann, bob, cy = [cluster.admit(name) for name in ("ann", "bob", "cy")]
    bob.mode = "legacy"

    # Each worker is in mid-run, with a backlog behind it.
    held = killed, cut_off, survivor = [HeldRun(user, 1 + n) for n, user in enumerate(users)]
    assert {run.worker for run in held} == set(workers)
    accepted = {run.id: (run.user, run.watts) for run in held}
    work = [(users[watts % 3], watts) for watts in range(4, 22)]
    work = [(user, watts, user.upload(box(watts))) for user, watts in work]

    def submit(user, watts, path):
        run_id = user.submit(path)
        accepted[run_id] = user, watts
        return run_id

    for job in work[:6]:
        submit(*job)

    docker("kill", killed.worker)
    docker("network", "disconnect", network, cut_off.worker)
    cut_off.release()
    cluster.crash("redis")
    cluster.crash("frontend")
    survivor.release()

    # Again, while users submit and wait and jobs finish.
    def submit_and_wait(user):
        for job in work[6:]:
            if job[0] is user:
                user.ended(submit(*job))

    with ThreadPoolExecutor() as pool:
        busy = [pool.submit(submit_and_wait, user) for user in users]
        until("more submissions", lambda: len(accepted) > 9)
        cluster.crash("frontend")
        cluster.crash("redis")
        for each in busy:
            each.result()

    # The worker that was cut off comes back with a result that another has given.
    record = bob.ended(cut_off.id)
    docker("network", "connect", network, cut_off.worker)
    refused = until(
        "its report", lambda: logged(cut_off.worker, "the job is no longer this worker's")
    )
    assert set(refused) == {cut_off.id}
    assert bob.status(cut_off.id) == record

    assert len(accepted) == 21
    for run_id, (user, watts) in accepted.items():
        assert user.lighting(run_id) == lighting_gj(watts)
        assert user.log(run_id).count("EnergyPlus Completed Successfully") == 1
    for user in users:
        listed = [run["run_id"] for run in user.call("list_runs", max_results=0)["runs"]]
        assert sorted(listed) == sorted(id for id, (owner, _) in accepted.items() if owner is user)
    recorded = [logged(worker, "attempt ended", outcome="succeeded") for worker in workers]
    assert max(Counter(sum(recorded, [])).values()) == 1
    assert ann.workers_of(killed.id) == [killed.worker, survivor.worker]
    assert bob.workers_of(cut_off.id) == [cut_off.worker, survivor.worker]
    assert cy.workers_of(survivor.id) == [survivor.worker]

    # It is of use again, without a restart.
    docker("stop", survivor.worker)
    assert ann.workers_of(ann.simulate(30)) == [cut_off.worker]
    assert inspect(cut_off.worker)["RestartCount"] == 0
    status = ann.call("get_server_status")
    assert (status["queued"], status["running"]) == (0, 0)


def test_a_worker_joins_and_another_leaves_and_hands_its_job_on(checkout):
    # No lease runs out in this test.
    cluster = checkout(OSMCP_LEASE_SECONDS=3600)
    cluster.up()
    user = cluster.admit("kim")
    run = HeldRun(user, 8)
    cluster.set(WORKERS=2)
    cluster.up()
    [new] = set(cluster.containers("worker")) - {run.worker}
    assert user.workers_of(user.simulate(9)) == [new]
    assert user.workers_of(run.id) == [run.worker]

    docker("stop", run.worker)
    run.assert_right()
    assert user.workers_of(run.id) == [run.worker, new]
    frontend = cluster.container("frontend")
    docker("stop", frontend)
    assert [inspect(name)["State"]["ExitCode"] for name in (run.worker, frontend)] == [0, 0]


def test_after_a_reboot_the_containers_may_start_in_any_order(checkout):
    cluster = checkout()
    cluster.up()
    user = cluster.admit("kim")
    run = HeldRun(user, 8)
    containers = [cluster.container(service) for service in ("frontend", "worker", "redis")]
    docker("kill", *containers)
    docker("start", *containers[:2])
    assert not until("the frontend", lambda: user.reply("get_run_status", run_id=run.id))["ok"]
    docker("start", containers[2])
    run.assert_right()
