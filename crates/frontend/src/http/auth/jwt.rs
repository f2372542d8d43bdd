//! JSON Web Tokens, signed by an issuer whose public key we have or can fetch.

use std::sync::RwLock;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Validation};
use serde::Deserialize;
use url::Url;

use super::Rejection;
use crate::http::LOOPBACK;
use crate::settings::AuthSettings;

/// So that a key which the issuer withdraws stops working.
const KEYS_FRESH_FOR: Duration = Duration::from_secs(600);
/// While the issuer is out of reach, the keys that we have are used for so long.
const KEYS_GOOD_FOR: Duration = Duration::from_secs(24 * 3600);
/// Tokens with made-up key ids must not make us hammer the issuer.
const FETCH_INTERVAL: Duration = Duration::from_secs(2);
const MAX_KEY_SET_BYTES: usize = 1 << 20;
const CLOCK_SKEW_SECONDS: u64 = 30;

pub struct Jwt {
    keys: Keys,
    issuer: Option<String>,
    /// A token must name one.
    audiences: Vec<String>,
}

enum Keys {
    Fixed(DecodingKey),
    Published(KeySet),
}

/// A key, and its id if it has one.
type PublishedKey = (Option<String>, DecodingKey);

struct KeySet {
    url: Url,
    client: reqwest::Client,
    /// With when they were fetched.
    keys: RwLock<Option<(Instant, Vec<PublishedKey>)>>,
    last_try: tokio::sync::Mutex<Option<Instant>>,
}

#[derive(Deserialize)]
struct Claims {
    sub: String,
}

impl Jwt {
    /// `our_addresses` are the audiences unless one is set.
    pub fn new(settings: &AuthSettings, our_addresses: Vec<String>) -> Result<Self> {
        let keys = match (&settings.jwt_public_key, &settings.jwt_jwks_uri) {
            (Some(key), None) => Keys::Fixed(public_key(key).context("MCP_JWT_PUBLIC_KEY is not an RSA, EC or Ed25519 public key in PEM, or a file with one")?),
            (None, Some(url)) => {
                let is_local = LOOPBACK.contains(&url.host_str().unwrap_or_default());
                ensure!(url.scheme() == "https" || is_local, "MCP_JWT_JWKS_URI must be https, or anyone on the way could supply keys");
                let client = reqwest::Client::builder().https_only(!is_local).timeout(Duration::from_secs(5)).build()?;
                Keys::Published(KeySet { url: url.clone(), client, keys: RwLock::default(), last_try: Default::default() })
            }
            _ => bail!("MCP_AUTH=jwt needs one of MCP_JWT_PUBLIC_KEY and MCP_JWT_JWKS_URI"),
        };
        let audiences = settings.jwt_audience.clone().map_or(our_addresses, |set| vec![set]);
        ensure!(
            !audiences.is_empty(),
            "MCP_AUTH=jwt needs MCP_JWT_AUDIENCE or OSMCP_PUBLIC_URL, or a token for any other service of the issuer would work here"
        );
        Ok(Self { keys, issuer: settings.jwt_issuer.clone(), audiences })
    }

    pub(super) async fn user_of(&self, token: &str) -> Result<String, Rejection> {
        let header = jsonwebtoken::decode_header(token)
            .map_err(|_| Rejection::Invalid("is not a signed JWT"))?;
        let key = match &self.keys {
            Keys::Fixed(key) => key.clone(),
            Keys::Published(set) => set.key(header.kid.as_deref()).await?,
        };
        // The key decides the algorithm, and never the token.
        let mut rules = Validation::new_for_family(key.family());
        (rules.leeway, rules.validate_nbf) = (CLOCK_SKEW_SECONDS, true);
        rules.set_audience(&self.audiences);
        rules.iss = self.issuer.clone().map(|issuer| [issuer].into());
        rules.required_spec_claims.insert("aud".into());
        rules.required_spec_claims.extend(self.issuer.iter().map(|_| "iss".into()));
        let claims = jsonwebtoken::decode::<Claims>(token, &key, &rules).map_err(|error| {
            Rejection::Invalid(match error.kind() {
                ErrorKind::ExpiredSignature => "has expired",
                ErrorKind::ImmatureSignature => "is not valid yet",
                ErrorKind::InvalidIssuer => "is from another issuer",
                ErrorKind::InvalidAudience => "is for another audience",
                ErrorKind::MissingRequiredClaim(_) | ErrorKind::Json(_) => {
                    "lacks its subject, expiry, issuer or audience"
                }
                _ => "is not signed with the issuer's key",
            })
        })?;
        Some(claims.claims.sub)
            .filter(|user| !user.is_empty())
            .ok_or(Rejection::Invalid("names no subject"))
    }
}

fn public_key(setting: &str) -> Result<DecodingKey> {
    // An environment file holds a value on one line.
    let pem = if setting.contains("-----BEGIN") {
        setting.replace("\\n", "\n").into()
    } else {
        std::fs::read(setting)?
    };
    let readers = [DecodingKey::from_rsa_pem, DecodingKey::from_ec_pem, DecodingKey::from_ed_pem];
    readers.into_iter().find_map(|read| read(&pem).ok()).context("no key was found")
}

impl KeySet {
    async fn key(&self, id: Option<&str>) -> Result<DecodingKey, Rejection> {
        let find = |within: Duration| {
            let keys = self.keys.read().expect("no holder panics");
            let (_, keys) = keys.as_ref().filter(|(fetched, _)| fetched.elapsed() < within)?;
            let is_meant =
                |known: &Option<String>| known.as_deref() == id || id.is_none() && keys.len() == 1;
            Some(keys.iter().find(|(known, _)| is_meant(known)).map(|(_, key)| key.clone()))
        };
        if let Some(Some(key)) = find(KEYS_FRESH_FOR) {
            return Ok(key);
        }
        // One request fetches. The others wait for it only if they have no key to go on with.
        let mut last_try = match (self.last_try.try_lock(), find(KEYS_GOOD_FOR)) {
            (Ok(turn), _) => turn,
            (Err(_), Some(Some(key))) => return Ok(key),
            (Err(_), _) => self.last_try.lock().await,
        };
        if last_try.is_none_or(|when| when.elapsed() >= FETCH_INTERVAL) {
            match self.fetch().await {
                Ok(keys) => {
                    *self.keys.write().expect("no holder panics") = Some((Instant::now(), keys))
                }
                Err(error) => {
                    tracing::warn!("the keys at MCP_JWT_JWKS_URI cannot be fetched: {error:#}")
                }
            }
            *last_try = Some(Instant::now());
        }
        let known = find(KEYS_GOOD_FOR)
            .ok_or_else(|| Rejection::Unchecked(anyhow!("the issuer's keys are unknown")))?;
        known.ok_or(Rejection::Invalid("is not signed with one of the issuer's keys"))
    }

    async fn fetch(&self) -> Result<Vec<PublishedKey>> {
        let (mut response, mut body) =
            (self.client.get(self.url.clone()).send().await?.error_for_status()?, Vec::new());
        while let Some(chunk) = response.chunk().await? {
            body.extend(chunk);
            ensure!(body.len() <= MAX_KEY_SET_BYTES, "the answer is too large to be a set of keys");
        }
        let mut set: serde_json::Value = serde_json::from_slice(&body)?;
        let keys: Vec<serde_json::Value> = serde_json::from_value(set["keys"].take())?;
        // A key of a kind that we do not know must not spoil the others. A shared secret, once
        // published, would let anyone sign.
        let signing = keys
            .into_iter()
            .filter(|key| key["use"] != "enc")
            .filter_map(|key| serde_json::from_value::<Jwk>(key).ok());
        let keys = signing
            .filter_map(|jwk| Some((jwk.common.key_id.clone(), DecodingKey::from_jwk(&jwk).ok()?)));
        Ok(keys.filter(|(_, key)| key.family() != AlgorithmFamily::Hmac).collect())
    }
}
