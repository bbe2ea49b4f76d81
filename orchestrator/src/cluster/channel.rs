//! A run's place on the server: a work-queue stream of jobs and reports, and a bucket of objects named by their hashes.
//!
//! A job or a report travels as a *parcel*: a line of JSON, then any files. A small parcel is its message's payload. A
//! large one goes to the bucket, and the message names it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Seek, Write};
use std::path::Path;
use std::time::Duration;

use async_nats::jetstream::consumer::PullConsumer;
use async_nats::{HeaderMap, Message};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::{SpooledData, SpooledTempFile};
use tokio::task::spawn_blocking;

use super::bucket::Bucket;
use super::bundle;
use super::failure::{Failure, Kind};
use super::link::Link;
use super::wire::{Bundled, JobId, Notice, Supply};
use crate::error::{IoContext, Result};

/// The consumer of a run's reports.
pub const REPORTS: &str = "reports";
pub const MANIFEST: &str = "manifest";

const JOB_HEADER: &str = "Stressctl-Job";
const OBJECT_HEADER: &str = "Stressctl-Object";
const LARGEST_PAYLOAD: usize = 128 << 10;
const SUPPLY_POLL: Duration = Duration::from_millis(250);

pub struct Channel {
    pub link: Link,
    /// Of the stream and the bucket, and the first word of each subject.
    pub name: String,
    pub bucket: Bucket,
}

pub struct Parcel(SpooledTempFile);

/// What was fetched, or why it is refused. Trying again would not help.
pub type Checked<T> = Result<T, String>;

/// The files of a parcel, as a bundle.
pub type Files = Box<dyn BufRead + Send>;

/// The subject of a queue's jobs, or of [`REPORTS`].
pub fn stored_subject(run: &str, consumer: &str) -> String {
    format!("{run}.stored.{consumer}")
}

/// Of its consumer.
pub fn queue_name(number: usize) -> String {
    format!("queue-{number}")
}

pub fn notice_subject(run: &str) -> String {
    format!("{run}.notice")
}

pub fn job_id(headers: Option<&HeaderMap>) -> Option<JobId> {
    serde_json::from_str(headers?.get(JOB_HEADER)?.as_str()).ok()
}

pub fn wrap(content: &impl Serialize) -> Result<Parcel> {
    let mut parcel = SpooledTempFile::new(LARGEST_PAYLOAD);
    let line = serde_json::to_string(content).cannot_do("encode a message")? + "\n";
    parcel.write_all(line.as_bytes()).cannot_do("write a temporary file")?;
    Ok(Parcel(parcel))
}

pub fn wrap_with_files(content: &impl Serialize, folder: &Path, wanted: impl Fn(&Path) -> bool) -> Result<Parcel> {
    let mut parcel = wrap(content)?;
    bundle::pack_output(folder, wanted, &mut parcel.0).cannot_do("write a temporary file")?;
    Ok(parcel)
}

pub fn json_file(content: &impl Serialize) -> Result<File> {
    let text = serde_json::to_vec(content).cannot_do("encode a message")?;
    let mut file = tempfile::tempfile().cannot_do("create a temporary file")?;
    file.write_all(&text).cannot_do("write a temporary file")?;
    Ok(file)
}

/// The file, rewound, and its hash.
async fn hashed(mut file: File) -> Result<(File, String), Failure> {
    let hash = move || -> io::Result<_> {
        file.rewind()?;
        let hash = blake3::Hasher::new().update_reader(&file)?.finalize();
        file.rewind()?;
        Ok((file, hash.to_string()))
    };
    spawn_blocking(hash).await.map_err(io::Error::from).flatten().map_err(Failure::local)
}

impl Channel {
    pub async fn open(link: Link, name: String) -> Result<Channel> {
        let bucket = Bucket::open(link.clone(), &name).await?;
        Ok(Channel { link, name, bucket })
    }

    pub async fn consumer(&self, name: &str) -> Result<PullConsumer, Failure> {
        self.link.persist("open a queue", || self.link.jetstream.get_consumer_from_stream(name, &self.name)).await
    }

    /// Stores a file, unless the bucket has it, and returns its hash. `what` is for a message.
    pub async fn store(&self, what: &str, file: File) -> Result<String, Failure> {
        let (file, hash) = hashed(file).await?;
        let size = crate::units::show_bytes(file.metadata().map_err(Failure::local)?.len());
        self.bucket.put(&format!("store {what} ({size})"), &hash, &file).await?;
        Ok(hash)
    }

    /// As [`Channel::fetch`], but it first asks the submitter for a build that the bucket lacks.
    pub async fn obtain(&self, bundle: &Bundled) -> Result<Checked<File>> {
        let wish = serde_json::json!(Notice::Wanted(bundle.hash.clone())).to_string();
        let ask = async || -> Result<Supply, async_nats::Error> {
            if !bundle.is_build || self.bucket.record(&bundle.hash).await?.is_some() {
                return Ok(Supply::Stored);
            }
            let reply = self.link.client.request(notice_subject(&self.name), wish.clone().into()).await?;
            Ok(serde_json::from_slice(&reply.payload)?)
        };
        loop {
            match self.link.persist("ask the submitter for a build", ask).await? {
                Supply::Coming => tokio::time::sleep(SUPPLY_POLL).await,
                Supply::Stored => return Ok(self.fetch(&bundle.hash).await?),
                Supply::Refused(reason) => return Ok(Err(reason)),
            }
        }
    }

    /// An object, in a temporary file.
    pub async fn fetch(&self, hash: &str) -> Result<Checked<File>, Failure> {
        const ACTION: &str = "fetch a bundle";
        let get = async || {
            let file = self.bucket.get(ACTION, hash).await?;
            file.ok_or_else(|| Failure::new(Kind::Missing, ACTION, format!("it has no object {hash}")))
        };
        let (file, found) = hashed(self.link.persist(ACTION, get).await?).await?;
        Ok(if found == hash {
            Ok(file)
        } else {
            Err(format!("the bundle {hash} was refused: it does not match its hash"))
        })
    }

    /// The server has stored the parcel when this returns, perhaps more than once.
    pub async fn send(&self, consumer: &str, id: &JobId, Parcel(mut parcel): Parcel) -> Result<(), Failure> {
        let what = if consumer == REPORTS { "a report" } else { "a job" };
        let mut headers = HeaderMap::new();
        headers.insert(JOB_HEADER, serde_json::json!(id).to_string());
        if parcel.stream_position().map_err(Failure::local)? > self.link.largest_payload() as u64 {
            parcel.roll().map_err(Failure::local)?;
        }
        let payload = match parcel.into_inner() {
            SpooledData::InMemory(bytes) => bytes.into_inner(),
            SpooledData::OnDisk(file) => {
                headers.insert(OBJECT_HEADER, self.store(what, file).await?);
                Vec::new()
            }
        };
        let publish = async || {
            let subject = stored_subject(&self.name, consumer);
            self.link.jetstream.publish_with_headers(subject, headers.clone(), payload.clone().into()).await?.await
        };
        let action = format!("store {what}");
        if consumer != REPORTS {
            // A job has no other way to go, and those that end make room.
            return self.link.persist_for_room(&action, self.link.patience, publish).await.map(drop);
        }
        let stored = self.link.persist(&action, publish).await;
        if let (Err(Failure { kind: Kind::Full, .. }), Some(hash)) = (&stored, headers.get(OBJECT_HEADER)) {
            self.bucket.remove(hash.as_str()).await;
        }
        stored.map(drop)
    }

    pub async fn receive<T: DeserializeOwned>(&self, message: &Message) -> Result<Checked<(T, Files)>> {
        let mut parcel: Files = match object_of(message) {
            None => Box::new(Cursor::new(message.payload.clone())),
            Some(hash) => match self.fetch(hash).await? {
                Ok(file) => Box::new(BufReader::new(file)),
                Err(refusal) => return Ok(Err(refusal)),
            },
        };
        let mut line = Vec::new();
        parcel.read_until(b'\n', &mut line).cannot_do("read a temporary file")?;
        let content = serde_json::from_slice(&line).map_err(|error| format!("a message was refused: {error}"));
        Ok(content.map(|content| (content, parcel)))
    }

    /// Frees a large parcel's room early.
    pub async fn discard(&self, message: &Message) {
        if let Some(hash) = object_of(message) {
            self.bucket.remove(hash).await;
        }
    }
}

fn object_of(message: &Message) -> Option<&str> {
    Some(message.headers.as_ref()?.get(OBJECT_HEADER)?.as_str())
}
