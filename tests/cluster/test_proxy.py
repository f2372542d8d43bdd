"""TLS by reverse proxy."""

import ssl

import stand_ins
from cluster import free_port
from host import HERE, attempt, running, until

AUTHORITY = "/root/.local/share/caddy/pki/authorities/local/root.crt"


def test_calls_and_uploads_go_through_caddy(checkout):
    behind, public = f"127.0.0.1:{free_port()}", f"localhost:{free_port()}"
    cluster = checkout(FRONTEND_LISTEN=behind)
    cluster.url = f"https://{public}"
    cluster.up()
    # The documented site, in a Caddy that opens no other port and makes its own certificate.
    options = "{\nadmin off\nauto_https disable_redirects\ndefault_bind 127.0.0.1\n}\n"
    site = cluster.folder / "Caddyfile"
    site.write_text(f"{options}{public} {{\nreverse_proxy {behind}\n}}\n")
    caddy = stand_ins.stage("caddy", HERE)
    with running("--network=host", f"-v{site}:/Caddyfile:ro", caddy, "run") as proxy:
        until("a certificate", lambda: "obtained" in attempt("docker", "logs", proxy).stderr)
        user = cluster.admit("kim")
        authority = attempt("docker", "exec", proxy, "cat", AUTHORITY).stdout
        user.http["verify"] = ssl.create_default_context(cadata=authority)
        link = user.call("request_upload", filename="box.idf")["upload_url"]
        assert link.startswith(f"{cluster.url}/")
        user.simulate(15)
