"""The alert rules and the dashboard, against promtool and the cluster's own Prometheus."""

import json
import re

import httpx2
import pytest

from host import HERE, REPOSITORY, attempt, docker, until
from user import HeldRun, box

DASHBOARD = json.loads((REPOSITORY / "deploy/grafana/dashboards/cluster.json").read_text())
PANELS = {panel["title"]: panel for panel in DASHBOARD["panels"]}


class Prometheus:
    def __init__(self, cluster):
        self.url = f"http://{cluster.address('prometheus')}:9090/api/v1"

    def get(self, path, **parameters):
        reply = httpx2.get(f"{self.url}/{path}", params=parameters, trust_env=False).json()
        assert reply["status"] == "success", reply
        return reply["data"]

    def values(self, query):
        """The numbers that a query gives, as Grafana would send it."""
        series = self.get("query", query=query.replace("$__rate_interval", "1m"))["result"]
        return [float(each["value"][1]) for each in series if each["value"][1] != "NaN"]

    def until(self, query, expected):
        until(f"{query} to be {expected}", lambda: self.values(query) == [expected])

    def assert_draws(self, panel):
        for target in panel["targets"]:
            until(f"data for {target['expr']}", lambda query=target["expr"]: self.values(query))


@pytest.fixture(scope="module")
def prometheus(cluster):
    """After a success, a repeat, a failure, a cancel and a refusal, with two workers."""
    cluster.up("--scale", "worker=2")
    prometheus, user = Prometheus(cluster), cluster.admit("kim")
    prometheus.until('sum(up{job="worker"})', 2)
    user.simulate(10, cache=True)
    # A rate needs a sample from before the rise.
    until("a scrape", lambda: prometheus.values("bem_tool_seconds_count"))
    user.simulate(10, cache=True)
    broken = user.submit(user.upload(box(10).replace("Room, Lighting,", "Nowhere, Lighting,")))
    assert user.ended(broken)["status"] == "failed"
    user.call("cancel_run", run_id=HeldRun(user, 11).id)
    assert httpx2.post(f"{cluster.url}/mcp", json={}, trust_env=False).status_code == 401
    return prometheus


def test_promtool_accepts_the_configuration_and_each_rule_passes_its_test(cluster):
    promtool = ["exec", "-T", "prometheus", "promtool"]
    cluster.compose(*promtool, "check", "config", "/etc/prometheus/prometheus.yml")
    tests = HERE / "alerts.test.yml"
    in_checkout = ["run", "--rm", "--tmpfs=/tmp", f"-v{REPOSITORY}:{REPOSITORY}:ro", "--user=0"]
    image = ["--entrypoint=promtool", f"{cluster.name}-prometheus"]
    docker(*in_checkout, *image, "test", "rules", tests)

    rules = (REPOSITORY / "deploy/prometheus/alerts.yml").read_text()
    made_to_fire = re.findall(r"- alertname: (\w+)", tests.read_text())
    assert set(made_to_fire) == set(re.findall(r"- alert: (\w+)", rules))


def test_the_metrics_count_what_happened(prometheus):
    prometheus.until("bem_workers", 2)
    prometheus.until('sum(bem_slots{lane="long"})', 2)
    prometheus.until('bem_submissions_total{result="queued"}', 3)
    prometheus.until('bem_submissions_total{result="cached"}', 1)
    for outcome in "succeeded", "failed", "cancelled":
        prometheus.until(f'sum(bem_job_run_seconds_count{{outcome="{outcome}"}})', 1)
    prometheus.until('bem_http_refusals_total{status="401"}', 1)
    prometheus.until("sum(bem_queue_jobs) + sum(bem_slots_busy)", 0)


@pytest.mark.parametrize("title", [title for title in PANELS if title != "Alerts"])
def test_each_query_of_the_dashboard_has_data(prometheus, title):
    prometheus.assert_draws(PANELS[title])


def test_each_rule_reads_series_that_exist_and_none_fires(prometheus):
    [group] = prometheus.get("rules")["groups"]
    for rule in group["rules"]:
        selectors = re.findall(r"\b(?:bem_\w+|process_\w+|up\b)(?:\{.*?\})?", rule["query"])
        assert selectors, rule
        for selector in selectors:
            until(f"data for {selector}", lambda query=selector: prometheus.values(query))
    # How full the disk is depends on the host.
    assert prometheus.values('ALERTS{alertstate="firing", alertname!~"Disk.*"}') == []


def test_an_outage_of_redis_raises_an_alert_on_the_dashboard(cluster, prometheus):
    cluster.compose("stop", "redis")
    prometheus.until('ALERTS{alertname="QueueDown"}', 1)
    prometheus.assert_draws(PANELS["Alerts"])
    assert httpx2.get(f"{cluster.url}/ready", trust_env=False).status_code == 503
    check = ["docker", "exec", cluster.container("frontend"), "check-health", "8000", "/ready"]
    assert attempt(*check).returncode == 1
    cluster.compose("start", "redis")
    prometheus.until("bem_queue_up", 1)


def test_grafana_is_given_files_that_agree(cluster):
    cluster.compose("build", "grafana")
    config = json.loads(cluster.compose("config", "--format", "json"))
    settings = config["services"]["grafana"]["environment"]

    def read(path):
        return docker(
            "run", "--rm", "--user=472", f"{cluster.name}-grafana", "sh", "-c", f"cat {path}"
        )

    provisioning = settings["GF_PATHS_PROVISIONING"]
    [folder] = re.findall(r"path: (.*)", read(f"{provisioning}/dashboards/*.yaml"))
    [source] = re.findall(r"uid: (.*)", read(f"{provisioning}/datasources/*.yaml"))
    assert json.loads(read(f"{folder}/*.json")) == DASHBOARD
    assert json.loads(read(settings["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"])) == DASHBOARD
    assert {panel["datasource"]["uid"] for panel in PANELS.values()} == {source}
