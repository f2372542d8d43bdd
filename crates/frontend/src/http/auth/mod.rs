//! Who is asking. Nobody is admitted until the operator has said who may be.

mod jwt;
mod tokens;

use anyhow::Result;
use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, WWW_AUTHENTICATE};
use axum::http::{StatusCode, Uri};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde_json::{Value, json};

pub use self::tokens::TokenFile;
use super::guard::{ServerUrl, read_within_share};
use super::{METADATA_PATH, Refusal, Shared, session};
use crate::app::App;
use crate::call::Caller;
use crate::settings::Auth;
use crate::user::Name;

pub enum Verifier {
    Tokens(tokens::Tokens),
    Jwt(Box<jwt::Jwt>),
    /// Everyone is the one user `anonymous`.
    None,
}

enum Rejection {
    /// Reads on from "The token".
    Invalid(&'static str),
    /// It could not be checked, which is our fault.
    Unchecked(anyhow::Error),
}

impl Verifier {
    pub fn new(app: &App) -> Result<Self> {
        let settings = &app.settings.auth;
        Ok(match settings.auth {
            Auth::Token => Self::Tokens(tokens::Tokens::new(
                settings.tokens.as_deref(),
                &app.fleet.state_folder()?,
            )?),
            Auth::Jwt => {
                // Only an address that the operator gave can be an audience: a caller chooses the Host.
                let public = app.settings.http.public_url.iter();
                let ours = public.map(|url| url.as_str().trim_end_matches('/'));
                let ours = ours.flat_map(|url| [format!("{url}{}", mcp_path(app)), url.into()]);
                Self::Jwt(Box::new(jwt::Jwt::new(settings, ours.collect())?))
            }
            Auth::None => Self::None,
        })
    }
}

fn mcp_path(app: &App) -> &str {
    app.settings.http.path.trim_end_matches('/')
}

/// Where a host can sign its user in. Tokens that the operator hands out have no such place.
fn authorization_server(app: &App) -> Option<&str> {
    let settings = &app.settings.auth;
    settings.jwt_issuer.as_deref().filter(|_| settings.auth == Auth::Jwt)
}

/// A host rejects metadata whose resource is not the address that it called, or a start of it.
fn challenge(app: &App, server_url: &str, called: &Uri) -> String {
    if authorization_server(app).is_none() {
        return r#"Bearer realm="bem-mcp""#.into();
    }
    let path = Some(mcp_path(app)).filter(|&path| called.path().trim_end_matches('/') == path);
    format!(r#"Bearer resource_metadata="{server_url}{METADATA_PATH}{}""#, path.unwrap_or_default())
}

/// Runs before the body is read, so a stranger's costs nothing.
pub async fn sign_in(
    State(site): Shared,
    Extension(ServerUrl(url)): Extension<ServerUrl>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let headers = request.headers();
    let bearer = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let token = bearer
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| token.trim());
    let user = match (&site.verifier, token) {
        (Verifier::None, _) => Ok("anonymous".into()),
        (_, None) => Err(Rejection::Invalid("is missing")),
        (Verifier::Tokens(tokens), Some(token)) => tokens.user_of(token),
        (Verifier::Jwt(jwt), Some(token)) => jwt.user_of(token).await,
    };
    let user = match user {
        Ok(user) => site.app.user(&Name::of(&user))?,
        Err(Rejection::Invalid(why)) => {
            let error = if token.is_some() { r#", error="invalid_token""# } else { "" };
            let challenge = challenge(&site.app, &url, request.uri()) + error;
            let reason = format!(
                "The token {why}. Send \"Authorization: Bearer TOKEN\", with one from the server's operator."
            );
            return Ok((
                [(WWW_AUTHENTICATE, challenge)],
                Refusal(StatusCode::UNAUTHORIZED, reason),
            )
                .into_response());
        }
        Err(Rejection::Unchecked(error)) => {
            tracing::error!("tokens cannot be checked: {error:#}");
            return Err(Refusal(
                StatusCode::SERVICE_UNAVAILABLE,
                "Tokens cannot be checked just now. Try again, or tell the operator.".into(),
            ));
        }
    };

    // The share travels with the request, so it is held until the call ends.
    let (request, share) = read_within_share(&user, request).await?;
    let (workspace, new_session) =
        (session::workspace(request.headers()), session::begun_by(&request));
    let mut request = request.map(Into::into);
    request.extensions_mut().insert(share.clone());
    request.extensions_mut().insert(Caller { user, server_url: Some(url), workspace });
    Ok((new_session, next.run(request).await).into_response())
}

/// Tells a client where to get a token (RFC 9728). The end of its own address names the resource.
pub async fn metadata(
    State(site): Shared,
    Extension(ServerUrl(url)): Extension<ServerUrl>,
    called: Uri,
) -> Result<Json<Value>, Refusal> {
    let issuer = authorization_server(&site.app).ok_or_else(|| {
        let reason = "This server has no OAuth sign-in. Ask its operator for a token.";
        Refusal(StatusCode::NOT_FOUND, reason.into())
    })?;
    Ok(Json(json!({
        "resource": url + called.path().trim_start_matches(METADATA_PATH),
        "resource_name": "bem-mcp",
        "authorization_servers": [issuer],
        "bearer_methods_supported": ["header"],
    })))
}
