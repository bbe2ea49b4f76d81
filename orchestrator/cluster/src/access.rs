//! How to reach the NATS servers, and how to log in.

use std::path::{Path, PathBuf};
use std::time::Duration;

use async_nats::{Client, ConnectErrorKind, ConnectOptions};

use crate::error::{Error, Insecurity, Result};
use crate::secrets;

/// The client gives a connection up after three pings without an answer.
const PING_INTERVAL: Duration = Duration::from_secs(3);

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Cluster")]
pub struct Access {
    /// The NATS servers of the cluster, separated by commas
    #[arg(long, value_name = "URL")]
    pub nats: Option<String>,
    /// A NATS credentials file [default: the text in STRESSCTL_NATS_CREDS]
    #[arg(long, value_name = "FILE", requires = "nats")]
    nats_creds: Option<PathBuf>,
    /// A file that holds the server's token [default: the token in STRESSCTL_NATS_TOKEN]
    #[arg(long, value_name = "FILE", requires = "nats")]
    nats_token_file: Option<PathBuf>,
    /// Require TLS, and trust these certificates in place of the system's
    #[arg(long, value_name = "FILE", requires = "nats")]
    nats_ca: Option<PathBuf>,
    /// A client certificate for TLS
    #[arg(long, value_name = "FILE", requires_all = ["nats", "nats_key"])]
    nats_cert: Option<PathBuf>,
    /// The client certificate's private key
    #[arg(long, value_name = "FILE", requires = "nats_cert")]
    nats_key: Option<PathBuf>,
    /// Whether a server beyond loopback must have a login and TLS.
    #[arg(skip)]
    pub(crate) is_guarded: bool,
}

impl Access {
    pub fn to(servers: String) -> Access {
        Access { nats: Some(servers), ..Access::default() }
    }

    pub fn servers(&self) -> Result<&str> {
        match self.nats.as_deref() {
            None => Err(Error::NoServer),
            Some(servers) if servers.contains('@') => Err(Error::SecretInUrl),
            Some(servers) => Ok(servers),
        }
    }

    pub(crate) fn addresses(&self) -> Result<Vec<&str>> {
        Ok(self.servers()?.split(',').map(str::trim).collect())
    }

    pub(crate) fn has_login(&self) -> bool {
        self.secret_files().next().is_some()
            || [secrets::TOKEN, secrets::CREDENTIALS].into_iter().any(|variable| secrets::get(variable).is_some())
    }

    /// Makes it an agent's.
    pub(crate) fn with_guard(&self) -> Access {
        Access { is_guarded: true, ..self.clone() }
    }

    /// They must not travel with a test's data.
    pub fn secret_files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.nats_creds, &self.nats_token_file, &self.nats_key].into_iter().flatten()
    }

    /// Once it is made, the connection is renewed without end.
    pub(crate) async fn connect(&self, options: ConnectOptions) -> Result<Client> {
        let (servers, is_distrusted) = (self.servers()?, !self.servers_to_distrust()?.is_empty());
        options.connect(self.addresses()?).await.map_err(|cause| {
            let servers = servers.to_owned();
            match cause.kind() {
                ConnectErrorKind::Dns | ConnectErrorKind::TimedOut | ConnectErrorKind::Io => {
                    Error::Unreachable { servers, cause }
                }
                ConnectErrorKind::Tls if is_distrusted => Error::Insecure(Insecurity::NoTls { servers, cause }),
                _ => Error::Rejected { servers, cause },
            }
        })
    }

    pub(crate) fn options_without_login(&self) -> ConnectOptions {
        let options = ConnectOptions::new().name("stressctl").ping_interval(PING_INTERVAL);
        match &self.nats_ca {
            Some(authority) => options.add_root_certificates(authority.clone()).require_tls(true),
            None => options,
        }
    }

    pub(crate) fn options(&self) -> Result<ConnectOptions> {
        // The pause varies so that a fleet does not return all at once.
        let pause =
            |tries: usize| Duration::from_millis(fastrand::u64(0..=tries.saturating_sub(1).min(10) as u64 * 100));
        let mut options = self.options_without_login().reconnect_delay_callback(pause);
        if !self.servers_to_distrust()?.is_empty() {
            options = options.require_tls(true);
        } else if self.is_guarded {
            // A server on loopback may tell of others that are not.
            options = options.ignore_discovered_servers();
        }
        if let Some(token) = secret(&self.nats_token_file, secrets::TOKEN)? {
            options = options.token(token);
        }
        if let Some(text) = secret(&self.nats_creds, secrets::CREDENTIALS)? {
            options = options.credentials(&(text + "\n")).map_err(|_| Error::MalformedCredentials)?;
        }
        [&self.nats_ca, &self.nats_cert, &self.nats_key]
            .into_iter()
            .flatten()
            .try_for_each(|file| read(file).map(drop))?;
        if let Some((certificate, key)) = self.nats_cert.clone().zip(self.nats_key.clone()) {
            options = options.add_client_certificate(certificate, key).require_tls(true);
        }
        Ok(options)
    }
}

fn secret(file: &Option<PathBuf>, variable: &str) -> Result<Option<String>> {
    let text = file.as_deref().map(read).transpose()?.or_else(|| secrets::get(variable));
    Ok(text.map(|text| text.trim_start_matches('\u{feff}').trim().to_owned()))
}

fn read(file: &Path) -> Result<String> {
    std::fs::read_to_string(file).map_err(|cause| Error::Unreadable { file: file.to_owned(), cause })
}
