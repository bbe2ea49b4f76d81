//! One compile server for each JDK, for all the attempts of a sitting, for sources that are made while it runs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use tokio::io::AsyncWriteExt;
use tokio::process::ChildStdin;
use tokio::sync::Mutex;

use super::Cache;
use super::javac::{Replies, Server, Unit, encode};
use crate::error::Result;
use crate::vm::Jdk;

/// A server starts with its first request, and ends with this value.
#[derive(Default)]
pub struct SharedCompiler {
    lines: Mutex<HashMap<Jdk, Arc<Line>>>,
    requests_made: AtomicU32,
}

struct Line {
    requests: Mutex<ChildStdin>,
    /// With the replies that were read for another caller, by their numbers.
    replies: Mutex<(Replies, HashMap<usize, Option<String>>)>,
}

impl SharedCompiler {
    /// Returns the compiler's messages if it fails.
    pub async fn compile(
        &self,
        jdk: &Jdk,
        options: Vec<String>,
        sources: Vec<PathBuf>,
        output: &Path,
    ) -> Result<Option<String>> {
        let line = self.line_to(jdk).await?;
        let number = self.requests_made.fetch_add(1, Ordering::Relaxed) as usize;
        let unit = Unit { options, sources, ..Unit::default() };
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

    async fn line_to(&self, jdk: &Jdk) -> Result<Arc<Line>> {
        let mut lines = self.lines.lock().await;
        if !lines.contains_key(jdk) {
            let threads = std::thread::available_parallelism().map_or(1, usize::from);
            let Server { requests, replies } = Server::start(jdk, &Cache::open()?, threads).await?;
            let line = Line { requests: Mutex::new(requests), replies: Mutex::new((replies, HashMap::new())) };
            lines.insert(jdk.clone(), Arc::new(line));
        }
        Ok(lines[jdk].clone())
    }
}
