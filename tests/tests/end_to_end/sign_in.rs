//! Who is admitted over HTTP.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;
use std::sync::{Arc, Mutex};

use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header, get_current_timestamp};

use crate::fixtures::*;

/// The user's name, or the status and reason of the refusal.
fn whoami(server: &Server, token: &str) -> String {
    let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": "get_server_status" } });
    let response = server.post(&call).bearer_auth(token).send().unwrap();
    let (status, body) = (response.status().as_u16(), response.json::<Value>().unwrap());
    body["result"]["structuredContent"]["user"]
        .as_str()
        .map_or(format!("{status} {}", body["error"]), Into::into)
}

#[test]
fn nobody_is_admitted_by_default_and_no_host_is_sent_to_an_oauth_server() {
    let site = Site::embedded();
    let server = site.server();
    let at = |path: &str| format!("{}{path}", server.url);
    for request in
        [server.post(&json!({})), web().get(at("/sse")), web().post(at("/messages/?session_id=1"))]
    {
        let response = request.send().unwrap();
        assert_eq!(response.status(), 401);
        assert_eq!(response.headers()["www-authenticate"], r#"Bearer realm="bem-mcp""#);
    }
    let metadata = web().get(at("/.well-known/oauth-protected-resource/mcp")).send().unwrap();
    assert_eq!(metadata.status(), 404);
    for token in ["", "bem_guess"] {
        assert!(whoami(&server, token).starts_with("401"));
    }
}

#[test]
fn tokens_are_made_expire_and_are_revoked_while_the_server_runs() {
    let site = Site::embedded().with("MCP_TOKENS", r#"{"fixed secret": "Dr. Who/.."}"#);
    let server = site.server();
    let [laptop, desktop, bob] = ["ann", "ann", "bob"].map(|user| site.token(user));
    assert_eq!(
        [&laptop, &desktop, &bob].map(|token| whoami(&server, token)),
        ["ann", "ann", "bob"]
    );
    assert!(whoami(&server, "fixed secret").starts_with("dr__who___+"));

    let listed = site.cli(&["token", "list"]).stdout;
    assert!(
        !(listed.clone() + &fs::read_to_string(site.path("../runs/.state/tokens.json")).unwrap())
            .contains(&laptop)
    );
    assert!(
        site.cli(&["token", "revoke", &listed[..10]]).succeeded
            && site.cli(&["token", "revoke", "bob"]).succeeded
    );
    assert_eq!(
        [&laptop, &desktop, &bob].map(|token| whoami(&server, token)[..3].to_owned()),
        ["401", "ann", "401"]
    );

    let brief = site.cli(&["token", "add", "cy", "--days", "0.000001"]).stdout;
    eventually("the token to expire", || {
        whoami(&server, brief.trim()).contains("401 \"The token has expired").then_some(())
    });
    for arguments in
        [["token", "add", "../x"], ["token", "add", "exports"], ["token", "revoke", "nobody"]]
    {
        assert!(!site.cli(&arguments).succeeded);
    }
}

#[test]
fn a_token_file_of_format_1_admits_its_user() {
    let site = Site::embedded();
    let hash = bem_jobs::BlobId::of(b"bem_old");
    let stored = format!(
        r#"{{"format": 1, "tokens": [{{"user": "ann", "blake3": "{hash}", "created_at": 1.0, "expires_at": null}}]}}"#
    );
    site.write("../runs/.state/tokens.json", stored);
    assert_eq!(whoami(&site.server(), "bem_old"), "ann");
}

struct Issuer {
    key: EncodingKey,
    algorithm: Algorithm,
    public_pem: String,
}

impl Issuer {
    fn new(site: &Site, algorithm: Algorithm) -> Self {
        let openssl = |arguments: &str| {
            Finished::of(site.other_command("openssl".as_ref()).args(arguments.split(' '))).stdout
        };
        let is_rsa = algorithm == Algorithm::RS256;
        let private = openssl(if is_rsa {
            "genpkey -algorithm RSA"
        } else {
            "genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256"
        });
        site.write("key.pem", &private);
        let key = if is_rsa {
            EncodingKey::from_rsa_pem(private.as_bytes())
        } else {
            EncodingKey::from_ec_pem(private.as_bytes())
        };
        Self { key: key.unwrap(), algorithm, public_pem: openssl("pkey -in key.pem -pubout") }
    }

    fn sign(&self, id: &str, changes: Value) -> String {
        let mut claims = and(
            json!({ "sub": "ann", "iss": "https://id.test", "aud": "bem", "exp": get_current_timestamp() + 600 }),
            changes,
        );
        claims.as_object_mut().unwrap().retain(|_, claim| !claim.is_null());
        jsonwebtoken::encode(
            &Header { kid: Some(id.into()), ..Header::new(self.algorithm) },
            &claims,
            &self.key,
        )
        .unwrap()
    }

    fn published(&self, id: &str) -> Value {
        and(json!(Jwk::from_encoding_key(&self.key, self.algorithm).unwrap()), json!({ "kid": id }))
    }
}

#[test]
fn a_jwt_must_be_the_issuers_for_this_audience_and_in_date() {
    let site = Site::embedded().with("MCP_AUTH", "jwt").with("MCP_JWT_ISSUER", "https://id.test");
    let [issuer, stranger] = [(); 2].map(|()| Issuer::new(&site, Algorithm::RS256));
    let site = site.with("MCP_JWT_PUBLIC_KEY", issuer.public_pem.replace('\n', "\\n"));
    let arguments = ["--transport", "http", "--host", "127.0.0.1", "--port", "0"];
    let without_audience = Finished::of(site.command("bem-mcp").args(arguments));
    assert!(!without_audience.succeeded && without_audience.stderr.contains("MCP_JWT_AUDIENCE"));

    // With no audience set, it is the server's address.
    let site = site.with("OSMCP_PUBLIC_URL", "https://bem.test");
    let public = site.server();
    let of_audience = |audience| whoami(&public, &issuer.sign("", json!({ "aud": audience })));
    assert_eq!(of_audience(json!("https://bem.test/mcp")), "ann");
    for other in [json!("bem"), Value::Null] {
        assert_mentions(of_audience(other), &["401", "audience"]);
    }

    let site = site.with("MCP_JWT_AUDIENCE", "bem");
    let server = site.server();
    assert_eq!(whoami(&server, &issuer.sign("", json!({ "aud": ["other", "bem"] }))), "ann");
    // The public key is no secret, so it must not work as a shared one.
    let key = EncodingKey::from_secret(issuer.public_pem.as_bytes()).unwrap();
    let confused = Issuer { key, algorithm: Algorithm::HS256, public_pem: String::new() };
    let now = get_current_timestamp();
    for (token, reason) in [
        (issuer.sign("", json!({ "exp": now - 60 })), "expired"),
        (issuer.sign("", json!({ "nbf": now + 300 })), "not valid yet"),
        (issuer.sign("", json!({ "iss": "https://other.test" })), "another issuer"),
        (issuer.sign("", json!({ "aud": "other" })), "another audience"),
        (stranger.sign("", json!({})), "not signed"),
        (confused.sign("", json!({})), "not signed"),
        (
            format!(
                "eyJhbGciOiJub25lIn0.{}.",
                issuer.sign("", json!({})).split('.').nth(1).unwrap()
            ),
            "not a signed JWT",
        ),
    ]
    .into_iter()
    .chain(
        ["sub", "exp", "iss", "aud"]
            .map(|claim| (issuer.sign("", json!({ claim: null })), "lacks")),
    ) {
        assert_mentions(whoami(&server, &token), &["401", reason]);
    }
    for (request, resource) in [
        (server.post(&json!({})), "https://bem.test/mcp"),
        (web().get(format!("{}/sse", server.url)), "https://bem.test"),
    ] {
        let response = request.send().unwrap();
        let challenge = response.headers()["www-authenticate"].to_str().unwrap();
        let address = challenge.split('"').nth(1).unwrap().replace("https://bem.test", &server.url);
        let metadata: Value = web().get(address).send().unwrap().json().unwrap();
        assert_eq!(metadata["resource"], resource);
        assert_eq!(metadata["authorization_servers"], json!(["https://id.test"]));
    }
}

#[test]
fn published_keys_are_fetched_once_and_again_when_they_change() {
    let site = Site::embedded().with("MCP_AUTH", "jwt").with("MCP_JWT_AUDIENCE", "bem");
    let [old, new] =
        [Algorithm::RS256, Algorithm::ES256].map(|algorithm| Issuer::new(&site, algorithm));
    let (listener, published) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(Mutex::new((Value::Null, 0))));
    let site =
        site.with("MCP_JWT_JWKS_URI", format!("http://{}/keys", listener.local_addr().unwrap()));
    let served = published.clone();
    std::thread::spawn(move || {
        for mut connection in listener.incoming().flatten() {
            BufReader::new(&connection)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .count();
            let (keys, fetches) = &mut *served.lock().unwrap();
            *fetches += 1;
            _ = write!(connection, "HTTP/1.0 200 OK\r\n\r\n{}", json!({ "keys": keys }));
        }
    });
    let server = site.server();
    assert!(whoami(&server, &old.sign("old", json!({}))).starts_with("503"));

    published.lock().unwrap().0 = json!([{ "kty": "unheard of" }, old.published("old")]);
    eventually("the keys", || {
        (whoami(&server, &old.sign("old", json!({}))) == "ann").then_some(())
    });
    let fetches = published.lock().unwrap().1;
    assert!((0..20).all(|_| whoami(&server, &old.sign("old", json!({}))) == "ann"));
    assert_eq!(published.lock().unwrap().1, fetches);

    published.lock().unwrap().0 = json!([new.published("new")]);
    eventually("the new key", || {
        (whoami(&server, &new.sign("new", json!({ "sub": "bob" }))) == "bob").then_some(())
    });
    assert!(whoami(&server, &old.sign("old", json!({}))).starts_with("401"));
}

#[test]
fn a_server_with_settings_that_cannot_work_does_not_start() {
    for (variables, words) in [
        (&[("MCP_AUTH", "jwt")][..], "MCP_JWT_PUBLIC_KEY"),
        (&[("MCP_AUTH", "jwt"), ("MCP_JWT_JWKS_URI", "http://id.invalid/keys")], "https"),
        (&[("MCP_AUTH", "jwt"), ("MCP_JWT_PUBLIC_KEY", "-----BEGIN nothing")], "public key"),
        (&[("MCP_TOKENS", "hunter2")], "JSON map"),
        (&[("MCP_AUTH", "sesame")], "possible values"),
    ] {
        let site = Site::embedded();
        let mut command: Command = site.command("bem-mcp");
        command
            .args(["--transport", "http", "--host", "127.0.0.1", "--port", "0"])
            .envs(variables.iter().copied());
        let refused = Finished::of(&mut command);
        assert!(
            !refused.succeeded
                && refused.stderr.contains(words)
                && !refused.stderr.contains("hunter2"),
            "{refused:?}"
        );
    }
}
