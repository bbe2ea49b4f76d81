//! `stressctl serve`

use std::net::{IpAddr, TcpListener};
use std::path::PathBuf;

use super::error::CommandError;
use crate::error::{Exit, IoContext, Result};
use crate::serve::{self, Site};
use crate::store::REPORTS;

#[derive(clap::Args)]
pub struct Options {
    /// A folder of runs, or one run
    #[arg(value_name = "DIR", default_value = REPORTS)]
    folder: PathBuf,
    /// The address to listen on; anyone who can reach it can read the runs
    #[arg(long, value_name = "IP", default_value = "127.0.0.1")]
    bind: IpAddr,
    /// The port to listen on; 0 takes a free one
    #[arg(long, value_name = "N", default_value_t = 8417)]
    port: u16,
}

impl Options {
    pub fn execute(self) -> Result<Exit> {
        let site = Site::new(self.folder.clone());
        site.listing()?
            .iter()
            .flat_map(|listing| &listing.skipped)
            .for_each(|it| super::warn_skipped(&it.name, &it.reason));
        let listener = TcpListener::bind((self.bind, self.port)).map_err(|cause| CommandError::CannotListen {
            address: self.bind,
            port: self.port,
            cause,
        })?;
        let address = listener.local_addr().cannot_do("find the server's address")?;
        super::print(|out| writeln!(out, "Serving {} at http://{address}/", self.folder.display()))?;
        serve::serve(listener, site).map(|()| Exit::Success)
    }
}
