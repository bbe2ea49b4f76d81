//! One compile server for all the attempts of a sitting, for sources that are made while it runs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

use tokio::io::AsyncWriteExt;
use tokio::process::ChildStdin;
use tokio::sync::{Mutex, OnceCell};

use super::Cache;
use super::javac::{Replies, Server, Unit, encode};
use crate::error::Result;
use crate::vm::Jdk;

/// The server starts with the first request, and ends with this value.
#[derive(Default)]
pub struct SharedCompiler {
    line: OnceCell<Line>,
    requests_made: AtomicU32,
}

struct Line {
    requests: Mutex<ChildStdin>,
    /// With the replies that were read for another caller, by their numbers.
    replies: Mutex<(Replies, HashMap<usize, Option<String>>)>,
}

impl SharedCompiler {
    /// Returns the compiler's messages if it fails.
    pub async fn compile(&self, jdk: &Jdk, sources: Vec<PathBuf>, output: &Path) -> Result<Option<String>> {
        let start = async || -> Result<Line> {
            let threads = std::thread::available_parallelism().map_or(1, usize::from);
            let Server { requests, replies } = Server::start(jdk, &Cache::open()?, threads)?;
            Ok(Line { requests: Mutex::new(requests), replies: Mutex::new((replies, HashMap::new())) })
        };
        let line = self.line.get_or_try_init(start).await?;
        let number = self.requests_made.fetch_add(1, Ordering::Relaxed) as usize;
        let unit = Unit { entry: output.to_owned(), class_path: Vec::new(), options: Vec::new(), sources };
        // A server that has died is found out below.
        let _ = line.requests.lock().await.write_all(&encode(number, &unit, output)).await;
        loop {
            let (replies, unclaimed) = &mut *line.replies.lock().await;
            if let Some(messages) = unclaimed.remove(&number) {
                return Ok(messages);
            }
            match replies.next().await {
                Ok((answered, messages)) if answered == number => return Ok(messages),
                Ok((answered, messages)) => _ = unclaimed.insert(answered, messages),
                Err(_) => return Err(replies.last_words().await),
            }
        }
    }
}
