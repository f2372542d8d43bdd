//! Bearer tokens: those in `MCP_TOKENS`, and those that `bem-mcp token` keeps. Only their hashes are
//! stored and compared.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, anyhow, ensure};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use bem_jobs::BlobId;
use serde::{Deserialize, Serialize};

use super::Rejection;
use crate::words::now;

const FORMAT: u32 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub struct Token {
    pub user: String,
    blake3: BlobId,
    pub created_at: f64,
    pub expires_at: Option<f64>,
}

impl Token {
    pub fn id(&self) -> String {
        self.blake3.to_string()[..10].into()
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    #[serde(default)]
    tokens: Vec<Token>,
}

pub struct TokenFile {
    folder: PathBuf,
    path: PathBuf,
}

impl TokenFile {
    pub fn new(state: &Path) -> Self {
        Self { folder: state.into(), path: state.join("tokens.json") }
    }

    pub fn read(&self) -> Result<Vec<Token>> {
        let read = || match fs::read(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            json => {
                let Stored { format, tokens } = serde_json::from_slice(&json?)?;
                ensure!(
                    format == FORMAT,
                    "it has format {format} and this program reads format {FORMAT}; upgrade bem-mcp"
                );
                Ok(tokens)
            }
        };
        read().with_context(|| format!("{} cannot be read", self.path.display()))
    }

    /// Returns the secret.
    pub fn add(&self, user: &str, days: Option<f64>) -> Result<String> {
        let mut random = [0; 32];
        getrandom::fill(&mut random)?;
        let secret = format!("bem_{}", BASE64_URL_SAFE_NO_PAD.encode(random));
        let expires_at = days.map(|days| now() + days * 86_400.0);
        self.change(|tokens| {
            tokens.push(Token {
                user: user.into(),
                blake3: BlobId::of(secret.as_bytes()),
                created_at: now(),
                expires_at,
            })
        })?;
        Ok(secret)
    }

    pub fn revoke(&self, user_or_id: &str) -> Result<usize> {
        self.change(|tokens| {
            tokens
                .extract_if(.., |token| token.user == user_or_id || token.id() == user_or_id)
                .count()
        })
    }

    fn change<T>(&self, edit: impl FnOnce(&mut Vec<Token>) -> T) -> Result<T> {
        let folder = File::open(&self.folder)?;
        folder.lock()?;
        let mut tokens = self.read()?;
        let result = edit(&mut tokens);
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(&serde_json::to_vec_pretty(&Stored { format: FORMAT, tokens })?)?;
        // An operator may run this as root, for a server that is not.
        fchown(file.as_file(), Some(folder.metadata()?.uid()), None)?;
        // A revocation must outlast a power cut.
        file.as_file().sync_all()?;
        file.persist(&self.path)?;
        folder.sync_all()?;
        Ok(result)
    }
}

pub struct Tokens {
    fixed: HashMap<BlobId, String>,
    file: TokenFile,
    loaded: Mutex<Loaded>,
}

#[derive(Default)]
struct Loaded {
    /// The file's identity, size and time when it was read.
    look: Option<[i64; 4]>,
    tokens: HashMap<BlobId, Token>,
}

impl Tokens {
    pub fn new(fixed: Option<&str>, state: &Path) -> Result<Self> {
        // The parser's own message could quote a token.
        let fixed: HashMap<String, String> = serde_json::from_str(fixed.unwrap_or("{}"))
            .map_err(|_| anyhow!(r#"MCP_TOKENS must be a JSON map from token to user, as in {{"a long secret": "kim"}}"#))?;
        ensure!(
            fixed.iter().all(|(token, user)| !token.trim().is_empty() && !user.is_empty()),
            "MCP_TOKENS has an empty token or user; remove it"
        );
        let file = TokenFile::new(state);
        if file.read()?.is_empty() && fixed.is_empty() {
            tracing::warn!("nobody is admitted yet; `bem-mcp token add USER` makes a token");
        }
        let fixed = fixed
            .into_iter()
            .map(|(token, user)| (BlobId::of(token.trim().as_bytes()), user))
            .collect();
        Ok(Self { fixed, file, loaded: Mutex::default() })
    }

    /// Sees a change to the file at once.
    pub(super) fn user_of(&self, secret: &str) -> Result<String, Rejection> {
        let hash = BlobId::of(secret.as_bytes());
        if let Some(user) = self.fixed.get(&hash) {
            return Ok(user.clone());
        }
        let mut loaded = self.loaded.lock().expect("no holder panics");
        let look =
            self.file.path.metadata().ok().map(|file| {
                [file.ino() as i64, file.len() as i64, file.ctime(), file.ctime_nsec()]
            });
        if loaded.look != look {
            let tokens = self.file.read().map_err(Rejection::Unchecked)?;
            *loaded = Loaded {
                look,
                tokens: tokens.into_iter().map(|token| (token.blake3, token)).collect(),
            };
        }
        match loaded.tokens.get(&hash) {
            None => Err(Rejection::Invalid("is not known")),
            Some(token) if token.expires_at.is_some_and(|expiry| now() > expiry) => {
                Err(Rejection::Invalid("has expired"))
            }
            Some(token) => Ok(token.user.clone()),
        }
    }
}
