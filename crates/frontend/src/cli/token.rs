//! `bem-mcp token`

use std::collections::HashMap;

use anyhow::{Result, ensure};

use super::terminal::print;
use crate::app::App;
use crate::http::TokenFile;
use crate::user::Name;
use crate::words::timestamp;

#[derive(clap::Subcommand)]
pub enum Token {
    /// Make a token for a user, and print it. It is not shown again
    Add {
        /// Lower-case letters, digits and . _ @ -
        user: String,
        /// Let it expire after this many days [default: never]
        #[arg(long)]
        days: Option<f64>,
    },
    /// List the tokens, without their secrets
    List,
    /// Revoke all of a user's tokens, or the one with this id. The user's runs stay
    Revoke {
        /// A user's name, or an id from `bem-mcp token list`
        user_or_id: String,
    },
}

impl Token {
    pub fn run(self, app: &App) -> Result<()> {
        let file = TokenFile::new(&app.fleet.state_folder()?);
        match self {
            Self::Add { user, days } => {
                ensure!(
                    Name::of(&user).folder() == user,
                    "{user:?} cannot be a user's name; use up to 64 lower-case letters, digits and . _ @ -, and not a reserved word such as exports"
                );
                ensure!(
                    days.is_none_or(|days| days > 0.0 && days < 1e5),
                    "--days must be above 0; leave it out for a token that never expires"
                );
                print(file.add(&user, days)?);
            }
            Self::List => {
                for token in file.read()? {
                    let expires = token.expires_at.map_or("never".into(), timestamp);
                    print(format!(
                        "{}  {:<20}  made {}  expires {expires}",
                        token.id(),
                        token.user,
                        timestamp(token.created_at)
                    ));
                }
            }
            Self::Revoke { user_or_id } => {
                let count = file.revoke(&user_or_id)?;
                let fixed: HashMap<String, String> =
                    serde_json::from_str(app.settings.auth.tokens.as_deref().unwrap_or("{}"))
                        .unwrap_or_default();
                ensure!(
                    fixed.values().all(|user| *user != user_or_id),
                    "{count} revoked, but MCP_TOKENS still admits {user_or_id}; remove that entry and restart the server"
                );
                ensure!(
                    count > 0,
                    "no token has the user or id {user_or_id:?}; `bem-mcp token list` shows them"
                );
                print(format!("Tokens revoked: {count}"));
            }
        }
        Ok(())
    }
}
