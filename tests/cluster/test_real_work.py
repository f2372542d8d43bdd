"""A newcomer's first day, on a cluster with one worker of the default size."""

import real_work


def test_a_days_work_is_done_through_the_cluster(checkout):
    cluster = checkout(WORKER_CPUS=2, OSMCP_LEASE_SECONDS=30)
    cluster.up()
    real_work.over_http(f"{cluster.url}/mcp", cluster.admit("kim").token)
