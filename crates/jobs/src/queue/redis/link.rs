//! The connections to Redis: one for all commands and one for signals, and what their errors mean.

use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use redis::aio::MultiplexedConnection;
use redis::io::tcp::TcpSettings;
use redis::{
    AsyncConnectionConfig, Client, ConnectionAddr, ErrorKind, IntoConnectionInfo, RedisError,
    RedisResult,
};
use tokio::sync::Mutex;
use tokio::time::{sleep, timeout};
use url::{Position, Url};

use super::scripts::FORMAT;
use crate::queue::error::Result;
use crate::queue::signals::Topics;
use crate::queue::{Fault, QueueError};

/// For a whole call, connecting included.
const CALL_TIMEOUT: Duration = Duration::from_secs(3);

const RESUBSCRIBE_PAUSE: Duration = Duration::from_millis(250);

/// After this long without a signal the listener checks that its connection is alive.
const QUIET_PERIOD: Duration = Duration::from_secs(15);

pub const SIGNAL_PREFIX: &str = "bem:signal:";

/// Within a script a lack of rights has no code, only these words: in Redis 7.0, and later.
const DENIED_IN_SCRIPT: [&str; 2] = ["The user executing the script", "ACL failure in script"];

pub struct Link {
    client: Client,
    /// The crate's `ConnectionManager` would keep a connection that has gone silent, and a refused
    /// password, for good.
    connection: Mutex<Option<Arc<MultiplexedConnection>>>,
}

impl Link {
    pub fn new(url: &str) -> Result<Self> {
        let client = client_for(url).ok_or_else(|| {
            QueueError::Unusable(Fault::new(
                "OSMCP_REDIS_URL is not a usable Redis address",
                "write it as redis://:PASSWORD@HOST:6379/0 or redis+unix:///PATH, with the \
                 password percent-encoded; TLS is not supported",
            ))
        })?;
        Ok(Self { client, connection: Mutex::default() })
    }

    /// Names the server, without the credentials.
    pub fn name(&self) -> String {
        format!("Redis at {}", self.client.get_connection_info().addr())
    }

    /// Sends a request, and once more on a new connection if the old one turns out to be closed.
    /// The first may have run, so every request must be safe to repeat.
    pub async fn call<T, F>(&self, request: impl Fn(MultiplexedConnection) -> F) -> Result<T>
    where
        F: Future<Output = RedisResult<T>>,
    {
        let mut used = None;
        let attempts = async {
            let connection = used.insert(self.connect(None).await?);
            match request((**connection).clone()).await {
                Err(error) if error.is_connection_dropped() || error.is_unrecoverable_error() => {
                    *connection = self.connect(Some(connection)).await?;
                    request((**connection).clone()).await
                }
                reply => reply,
            }
        };
        let Ok(reply) = timeout(CALL_TIMEOUT, attempts).await else {
            // If the lock is taken, another call is connecting already.
            if let (Some(silent), Ok(mut current)) = (used, self.connection.try_lock()) {
                current.take_if(|current| Arc::ptr_eq(current, &silent));
            }
            return Err(self.unreachable(&format!("no answer in {} s", CALL_TIMEOUT.as_secs())));
        };
        reply.map_err(|error| self.explain(&error))
    }

    /// The shared connection, or a new one if there is none or it is the `broken` one.
    async fn connect(
        &self,
        broken: Option<&Arc<MultiplexedConnection>>,
    ) -> RedisResult<Arc<MultiplexedConnection>> {
        let mut current = self.connection.lock().await;
        current.take_if(|current| broken.is_some_and(|broken| Arc::ptr_eq(current, broken)));
        if let Some(connection) = &*current {
            return Ok(connection.clone());
        }
        let config =
            AsyncConnectionConfig::new().set_connection_timeout(None).set_response_timeout(None);
        let fresh = self.client.get_multiplexed_async_connection_with_config(&config).await?;
        Ok(current.insert(Arc::new(fresh)).clone())
    }

    /// Relays Redis's signals for as long as it is polled, through any outage.
    pub fn listen(&self, topics: Topics) -> impl Future<Output = ()> + use<> {
        let client = self.client.clone();
        async move {
            loop {
                relay(&client, &topics).await;
                sleep(RESUBSCRIBE_PAUSE).await;
            }
        }
    }

    fn unreachable(&self, cause: &str) -> QueueError {
        QueueError::Unavailable(Fault::new(
            format!("cannot reach {}: {cause}", self.name()),
            "check that it is running and that OSMCP_REDIS_URL is right, then try again",
        ))
    }

    fn explain(&self, error: &RedisError) -> QueueError {
        let name = self.name();
        let fault = |problem: &str, remedy| Fault::new(format!("{name} {problem}"), remedy);
        // A server's error can quote the command that caused it.
        let text = match self.client.get_connection_info().redis_settings().password() {
            Some(password) if !password.is_empty() => error.to_string().replace(password, "***"),
            _ => error.to_string(),
        };
        match error.code().unwrap_or_default() {
            "BEMFORMAT" => {
                let found = error.detail().and_then(|detail| detail.split(' ').next());
                QueueError::unknown_format(&name, found.unwrap_or_default(), FORMAT)
            }
            "OOM" => QueueError::Unavailable(fault(
                "is out of memory",
                "let waiting jobs finish or raise its maxmemory, then try again",
            )),
            "LOADING" | "BUSY" | "MISCONF" | "READONLY" | "MASTERDOWN" | "NOREPLICAS" => {
                QueueError::Unavailable(fault(
                    &format!("cannot take writes now ({text})"),
                    "try again shortly, and if it lasts check its log and its disk",
                ))
            }
            code if code == "NOPERM"
                || DENIED_IN_SCRIPT.iter().any(|words| text.contains(words)) =>
            {
                QueueError::Unusable(fault(
                    &format!("withholds something from this user ({text})"),
                    "give it the ACL rules `~bem:* &bem:signal:* +@all -@dangerous +info`",
                ))
            }
            code if matches!(code, "NOAUTH" | "WRONGPASS")
                || error.kind() == ErrorKind::AuthenticationFailed =>
            {
                QueueError::Unusable(fault(
                    "refused the user or password",
                    "correct them in OSMCP_REDIS_URL",
                ))
            }
            _ if error.is_io_error() => self.unreachable(&text),
            _ => QueueError::Unusable(fault(
                &format!("gave an unexpected answer ({text})"),
                "check that OSMCP_REDIS_URL names a Redis 7.0 or newer, not in cluster mode",
            )),
        }
    }
}

fn client_for(url: &str) -> Option<Client> {
    let info = url.into_connection_info().ok()?;
    // A bare / ? or # in a password puts its start where the host belongs, for messages to show.
    let over_tcp = !matches!(info.addr(), ConnectionAddr::Unix(_));
    if over_tcp && Url::parse(url).ok()?[Position::BeforePath..].contains('@') {
        return None;
    }
    Client::open(info.set_tcp_settings(TcpSettings::default().set_nodelay(true))).ok()
}

/// Returns when the connection fails. The commands' connection reports why.
async fn relay(client: &Client, topics: &Topics) -> Option<()> {
    let subscribe = async {
        let mut pubsub = client.get_async_pubsub().await?;
        pubsub.psubscribe(format!("{SIGNAL_PREFIX}*")).await.map(|()| pubsub.split())
    };
    let (mut commands, mut signals) = timeout(CALL_TIMEOUT, subscribe).await.ok()?.ok()?;
    topics.wake_all();
    loop {
        match timeout(QUIET_PERIOD, signals.next()).await {
            Ok(signal) => topics.wake(signal?.get_channel_name().strip_prefix(SIGNAL_PREFIX)?),
            Err(_) => {
                drop(timeout(CALL_TIMEOUT, commands.ping::<redis::Value>()).await.ok()?.ok()?)
            }
        }
    }
}
