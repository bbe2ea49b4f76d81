//! A run's place on the server: a work-queue stream of jobs and reports, and a bucket of objects named by their hashes.
//!
//! A job or a report travels as a *parcel*: a line of JSON, then any files. A small parcel is its message's payload. A
//! large one goes to the bucket, and the message names it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Seek, Write};
use std::path::Path;
use std::time::Duration;

use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::object_store::ObjectStore;
use async_nats::{HeaderMap, Message};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::{SpooledData, SpooledTempFile};
use tokio::io::AsyncReadExt;

use super::bundle;
use super::link::{Link, failure};
use super::wire::JobId;
use crate::error::{IoContext, Result};

/// The consumer of a run's reports. A queue's consumer has the queue's name.
pub const REPORTS: &str = "reports";
pub const MANIFEST: &str = "manifest";

const JOB_HEADER: &str = "Stressctl-Job";
const OBJECT_HEADER: &str = "Stressctl-Object";
const LARGEST_PAYLOAD: usize = 128 << 10;

/// A download that makes no progress for this long is begun again.
const STALL: Duration = Duration::from_secs(15);

pub struct Channel {
    pub link: Link,
    /// Of the stream and the bucket, and the first word of each subject.
    pub name: String,
    pub objects: ObjectStore,
}

/// What was fetched, or why it is refused. Trying again would not help.
pub type Checked<T> = Result<T, String>;

/// The files of a parcel, as a bundle.
pub type Files = Box<dyn BufRead + Send>;

/// The subject of a queue's jobs, or of [`REPORTS`].
pub fn stored_subject(run: &str, consumer: &str) -> String {
    format!("{run}.stored.{consumer}")
}

pub fn notice_subject(run: &str) -> String {
    format!("{run}.notice")
}

pub fn job_id(headers: Option<&HeaderMap>) -> Option<JobId> {
    serde_json::from_str(headers?.get(JOB_HEADER)?.as_str()).ok()
}

pub fn wrap(content: &impl Serialize, files: Option<&Path>) -> Result<SpooledTempFile> {
    let write = || -> io::Result<_> {
        let mut parcel = SpooledTempFile::new(LARGEST_PAYLOAD);
        parcel.write_all((serde_json::to_string(content)? + "\n").as_bytes())?;
        files.into_iter().try_for_each(|folder| bundle::pack_output(folder, &mut parcel))?;
        Ok(parcel)
    };
    write().cannot_do("write a temporary file")
}

fn hash_of(mut file: &File) -> io::Result<String> {
    file.rewind()?;
    Ok(blake3::Hasher::new().update_reader(file)?.finalize().to_string())
}

impl Channel {
    pub async fn open(link: Link, name: String) -> Result<Channel> {
        let objects = link.jetstream.get_object_store(&name).await.map_err(|cause| failure("open a bucket", cause))?;
        Ok(Channel { link, name, objects })
    }

    pub async fn consumer(&self, name: &str) -> Result<PullConsumer> {
        let found = self.link.jetstream.get_consumer_from_stream(name, &self.name).await;
        found.map_err(|cause| failure("open a queue", cause))
    }

    /// Stores a file, unless the bucket has it, and returns its hash.
    pub async fn store(&self, file: File) -> Result<String> {
        let hashed = tokio::task::spawn_blocking(|| hash_of(&file).map(|hash| (file, hash))).await;
        let (file, hash) = hashed.cannot_do("hash a bundle")?.cannot_do("read a temporary file")?;
        let put = async || -> Result<(), async_nats::Error> {
            if !self.objects.info(&hash).await.is_ok_and(|object| !object.deleted) {
                (&file).rewind()?;
                self.objects.put(hash.as_str(), &mut tokio::fs::File::from_std(file.try_clone()?)).await?;
            }
            Ok(())
        };
        self.link.persist("store a bundle", put).await?;
        Ok(hash)
    }

    /// An object, in a temporary file.
    pub async fn fetch(&self, hash: &str) -> Result<Checked<File>> {
        let get = async || -> Result<Option<File>, async_nats::Error> {
            let mut object = self.objects.get(hash).await?;
            let (mut file, mut hasher, mut buffer) = (tempfile::tempfile()?, blake3::Hasher::new(), vec![0; 128 << 10]);
            loop {
                match tokio::time::timeout(STALL, object.read(&mut buffer)).await? {
                    Ok(0) => break,
                    Ok(count) => {
                        hasher.update(&buffer[..count]);
                        file.write_all(&buffer[..count])?;
                    }
                    // The object store has a digest of its own.
                    Err(error) if error.kind() == ErrorKind::InvalidData => return Ok(None),
                    Err(error) => return Err(error.into()),
                }
            }
            file.rewind()?;
            Ok((hasher.finalize().to_hex().as_str() == hash).then_some(file))
        };
        let file = self.link.persist("fetch a bundle", get).await?;
        Ok(file.ok_or_else(|| format!("the bundle {hash} was refused: it does not match its hash")))
    }

    /// The server has stored the parcel when this returns, perhaps more than once.
    pub async fn send(&self, consumer: &str, id: &JobId, parcel: SpooledTempFile) -> Result<()> {
        let mut headers = HeaderMap::new();
        headers.insert(JOB_HEADER, serde_json::to_string(id).cannot_do("encode a job's name")?);
        let payload = match parcel.into_inner() {
            SpooledData::InMemory(bytes) => bytes.into_inner(),
            SpooledData::OnDisk(file) => {
                headers.insert(OBJECT_HEADER, self.store(file).await?);
                Vec::new()
            }
        };
        let publish = async || {
            let subject = stored_subject(&self.name, consumer);
            self.link.jetstream.publish_with_headers(subject, headers.clone(), payload.clone().into()).await?.await
        };
        self.link.persist("store a message", publish).await.map(drop)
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

    /// Frees a large parcel's room early. What this misses goes with the bucket.
    pub async fn discard(&self, message: &Message) {
        if let Some(hash) = object_of(message) {
            let _ = self.objects.delete(hash).await;
        }
    }
}

fn object_of(message: &Message) -> Option<&str> {
    Some(message.headers.as_ref()?.get(OBJECT_HEADER)?.as_str())
}
