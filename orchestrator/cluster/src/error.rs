//! What keeps a host from working with the cluster.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use async_nats::ConnectError;

use crate::failure::Failure;
use crate::link::LEAST_MAX_PAYLOAD;
use crate::secrets::TOKEN;
use crate::trust::RISK;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("name the cluster's server with --nats URL")]
    NoServer,
    #[error("--nats: a secret in the URL would show in reports; use --nats-token-file, --nats-creds or {TOKEN}")]
    SecretInUrl,
    #[error("cannot read {file}: {cause}")]
    Unreadable { file: PathBuf, cause: io::Error },
    #[error("the NATS credentials do not hold a user's JWT and seed")]
    MalformedCredentials,
    #[error("cannot connect to the NATS server {servers}: {cause}")]
    Rejected { servers: String, cause: ConnectError },
    #[error(
        "{0}\nAn agent needs a login and TLS on a server beyond loopback, since {RISK}. \
         To work without them, pass --allow-insecure-server."
    )]
    Insecure(Insecurity),
    #[error("the NATS server {0} has no JetStream; start it with -js")]
    NoJetStream(String),
    #[error("the NATS server {servers} has a `max_payload` of {max_payload}; raise it to {LEAST_MAX_PAYLOAD} or more")]
    SmallPayload { servers: String, max_payload: usize },
    #[error("cannot connect to the NATS server {servers}: {cause}")]
    Unreachable { servers: String, cause: ConnectError },
    #[error("the NATS server has been out of reach for {}{}", humantime::format_duration(*patience), complaint.iter().map(|text| format!(": {text}")).collect::<String>())]
    Lost { patience: Duration, complaint: Option<String> },
    #[error(transparent)]
    Server(#[from] Failure),
    #[error("cannot encode a message: {0}")]
    Encoding(#[from] serde_json::Error),
    #[error("cannot use a temporary file: {0}")]
    TemporaryFile(#[from] io::Error),
}

#[derive(Debug, thiserror::Error)]
pub enum Insecurity {
    #[error("no login is given for the NATS server {0}")]
    NoLogin(String),
    #[error("the NATS server {0} lets clients in without a login")]
    LetsAnyoneIn(String),
    #[error("cannot connect to the NATS server {servers}: {cause}")]
    NoTls { servers: String, cause: ConnectError },
}

/// Why something that has arrived is not used. Fetching it again would not help.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("the bundle {0} was refused: it does not match its hash")]
    WrongHash(String),
    #[error("a message was refused: {0}")]
    Malformed(serde_json::Error),
}

impl Error {
    /// Whether the server or this host has failed. Otherwise the options or the server's configuration are at fault.
    pub fn is_fault(&self) -> bool {
        matches!(
            self,
            Error::Unreachable { .. }
                | Error::Lost { .. }
                | Error::Server(_)
                | Error::Encoding(_)
                | Error::TemporaryFile(_)
        )
    }
}
