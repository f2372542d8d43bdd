//! Signed links. One lets its holder do one thing as one user, until it expires, and the server
//! stores nothing for it.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use serde::{Deserialize, Serialize};

use crate::app::App;
use crate::failure::{Failure, Result, refuse};
use crate::user::Name;
use crate::words::now;

#[derive(Serialize, Deserialize)]
pub enum Grant {
    Upload {
        name: String,
        extract: bool,
    },
    /// One file as it is, or anything else as a zip.
    Download {
        paths: Vec<String>,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Link {
    pub user: Name,
    pub grant: Grant,
    pub expires_at: f64,
}

fn signature(app: &App, payload: &str) -> Result<blake3::Hash> {
    Ok(blake3::keyed_hash(&app.fleet.key("bem-mcp link 1")?, payload.as_bytes()))
}

impl Link {
    pub fn new(app: &App, user: Name, grant: Grant) -> Self {
        Self {
            user,
            grant,
            expires_at: now().ceil() + f64::from(app.settings.http.link_seconds.get()),
        }
    }

    /// `file_name` is plain, and only tells a browser or curl what to call the file.
    pub fn url(&self, app: &App, server_url: &str, file_name: &str) -> Result<String> {
        let payload = BASE64.encode(serde_json::to_vec(self)?);
        let signature = BASE64.encode(signature(app, &payload)?.as_bytes());
        Ok(format!("{server_url}/files/{payload}.{signature}/{file_name}"))
    }

    pub fn verify(app: &App, token: &str) -> Result<Self> {
        let (payload, claimed) = token.split_once('.').unwrap_or_default();
        // Hashes compare in constant time.
        let (expected, claimed) =
            (signature(app, payload)?, BASE64.decode(claimed).unwrap_or_default());
        let link = (expected == *claimed)
            .then(|| serde_json::from_slice::<Self>(&BASE64.decode(payload).ok()?).ok());
        let link = link.flatten().ok_or_else(|| {
            Failure::new("This link is not valid. Copy it whole, or ask for a new one.")
        })?;
        if now() > link.expires_at {
            refuse!(
                "This link has expired. Ask for a new one with request_upload or request_download."
            );
        }
        Ok(link)
    }
}
