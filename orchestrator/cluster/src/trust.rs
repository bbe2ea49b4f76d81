//! An agent runs whatever is submitted, so beyond loopback it works only for a server that has both a login and TLS.

use std::net::IpAddr;
use std::time::Duration;

use async_nats::ServerAddr;
use futures_util::future::join_all;

use crate::error::{Error, Insecurity, Result};
use crate::{Access, Link};

const ANSWER_LIMIT: Duration = Duration::from_secs(3);

pub const RISK: &str = "anyone who reaches it could run commands on this host";

/// Judged by its spelling, since a name may lead elsewhere tomorrow.
fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.to_canonical().is_loopback())
}

impl Access {
    /// The same servers, with the demands of an agent. What can be refused without a connection is refused here.
    pub fn guarded(&self) -> Result<Access> {
        let guarded = self.with_guard();
        match guarded.servers_to_distrust()?.first() {
            Some(server) if !self.has_login() => Err(Error::Insecure(Insecurity::NoLogin(server.to_string()))),
            _ => Ok(guarded),
        }
    }

    /// A server that an agent reaches on loopback may be open to other hosts all the same.
    pub fn warning(&self, link: &Link) -> Option<String> {
        let server = link.client.server_info();
        let is_open = !server.auth_required && !server.tls_required && !is_loopback(&server.host);
        (self.is_guarded && is_open).then(|| format!("the server has no login and listens on {}; {RISK}", server.host))
    }

    /// Those that must show that they have a login and TLS.
    pub(crate) fn servers_to_distrust(&self) -> Result<Vec<&str>> {
        let is_local = |server: &&str| server.parse::<ServerAddr>().is_ok_and(|server| is_loopback(server.host()));
        Ok(self.addresses()?.into_iter().filter(|server| self.is_guarded && !is_local(server)).collect())
    }

    /// A server ignores a login that it does not need, and may announce one that it does not enforce. So each is asked
    /// once without ours.
    pub async fn check_servers_need_a_login(&self) -> Result<()> {
        let lets_anyone_in = async |server| {
            let options = self.options_without_login().connection_timeout(ANSWER_LIMIT).ignore_discovered_servers();
            options.require_tls(true).connect(server).await.is_ok().then_some(server)
        };
        match join_all(self.servers_to_distrust()?.into_iter().map(lets_anyone_in)).await.into_iter().flatten().next() {
            Some(server) => Err(Error::Insecure(Insecurity::LetsAnyoneIn(server.to_owned()))),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_a_login_only_loopback_is_accepted() {
        let table = [
            ("127.0.0.1", true),
            ("nats://127.8.9.10:4222, tls://LocalHost", true),
            ("nats://[::1]:4222,[::ffff:127.0.0.1]:1", true),
            ("tls://broker.example", false),
            ("nats://192.0.2.1:4222", false),
            ("0.0.0.0:4222", false),
            ("localhost.example", false),
            ("127.0.0.1.example", false),
            ("localhost,[2001:db8::1]:4222", false),
        ];
        for (servers, is_accepted) in table {
            assert_eq!(Access::to(servers.into()).guarded().is_ok(), is_accepted, "{servers}");
        }
    }
}
