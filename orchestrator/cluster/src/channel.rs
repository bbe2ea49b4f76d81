//! A run's place on the server: a work-queue stream of jobs and reports, and a bucket of objects named by their hashes.
//!
//! A small [`Parcel`] is its message's payload. A large one goes to the bucket, and the message names it.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Seek};

use async_nats::HeaderMap;
use indicatif::BinaryBytes;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::SpooledData;
use tokio::task::spawn_blocking;

use crate::bucket::Bucket;
use crate::error::{Refusal, Result};
use crate::failure::{Failure, Kind};
use crate::link::{Calls, Link};
use crate::parcel::{self, Files, Parcel, json_file};
use crate::queue::{Delivery, Queue};
use crate::subjects::{self, JOB_HEADER, MANIFEST, OBJECT_HEADER, REPORTS};

pub struct Channel {
    pub link: Link,
    /// Of the stream and the bucket, and the first word of each subject.
    pub name: String,
    bucket: Bucket,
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

    /// Jobs' queues are named by [`subjects::queue_name`], and that of the reports is [`REPORTS`].
    pub async fn queue(&self, name: &str) -> Result<Queue, Failure> {
        let open = || self.link.jetstream.get_consumer_from_stream(name, &self.name);
        Ok(Queue::new(self.link.clone(), self.link.persist("open a queue", open).await?))
    }

    /// None while the submitter is still setting the run up.
    pub async fn manifest(&self) -> Result<Option<File>, Failure> {
        self.bucket.get("read the run's manifest", MANIFEST).await
    }

    /// Stores the manifest, unless there is one, and tells the agents of the run.
    pub async fn announce(&self, manifest: &impl Serialize) -> Result<()> {
        self.bucket.put("store the run's manifest", MANIFEST, &json_file(manifest)?).await?;
        self.link.tell(subjects::RUNS_CHANGED, &()).await;
        Ok(())
    }

    /// What agents tell or ask the submitter.
    pub async fn notices(&self) -> Result<Calls, Failure> {
        self.link.listen(subjects::notices(&self.name)).await
    }

    /// It may be lost.
    pub async fn tell_submitter(&self, notice: &impl Serialize) {
        self.link.tell(subjects::notices(&self.name), notice).await;
    }

    /// Asks until it answers. The notice bypasses the store, so it must fit in one message.
    pub async fn ask_submitter<T: DeserializeOwned>(&self, action: &str, notice: &impl Serialize) -> Result<T> {
        let notice = serde_json::to_vec(notice)?;
        if notice.len() > self.link.largest_payload() {
            return Err(Failure::new(Kind::Permanent, action, "it is larger than `max_payload`").into());
        }
        let ask = async || -> Result<T, async_nats::Error> {
            let reply = self.link.client.request(subjects::notices(&self.name), notice.clone().into()).await?;
            Ok(serde_json::from_slice(&reply.payload)?)
        };
        Ok(self.link.persist(action, ask).await?)
    }

    pub async fn holds(&self, hash: &str) -> Result<bool, Failure> {
        Ok(self.link.persist("look for a bundle", || self.bucket.record(hash)).await?.is_some())
    }

    /// Stores a file, unless the bucket has it, and returns its hash. `what` is for a message.
    pub async fn store(&self, what: &str, file: File) -> Result<String, Failure> {
        let (file, hash) = hashed(file).await?;
        let size = BinaryBytes(file.metadata().map_err(Failure::local)?.len());
        self.bucket.put(&format!("store {what} ({size})"), &hash, &file).await?;
        Ok(hash)
    }

    /// An object, in a temporary file.
    pub async fn fetch(&self, hash: &str) -> Result<Result<File, Refusal>, Failure> {
        const ACTION: &str = "fetch a bundle";
        let get = async || {
            let file = self.bucket.get(ACTION, hash).await?;
            file.ok_or_else(|| Failure::new(Kind::Missing, ACTION, format!("it has no object {hash}")))
        };
        let (file, found) = hashed(self.link.persist(ACTION, get).await?).await?;
        Ok(if found == hash { Ok(file) } else { Err(Refusal::WrongHash(hash.to_owned())) })
    }

    /// The server has stored the parcel when this returns, perhaps more than once.
    pub async fn send(&self, consumer: &str, id: &impl Serialize, Parcel(mut parcel): Parcel) -> Result<(), Failure> {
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
            let subject = subjects::stored(&self.name, consumer);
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

    pub async fn receive<T: DeserializeOwned>(&self, delivery: &Delivery) -> Result<Result<(T, Files), Refusal>> {
        match delivery.object() {
            None => parcel::open(Box::new(Cursor::new(delivery.0.payload.clone()))),
            Some(hash) => match self.fetch(hash).await? {
                Ok(file) => parcel::open(Box::new(BufReader::new(file))),
                Err(refusal) => Ok(Err(refusal)),
            },
        }
    }

    /// Frees a large parcel's room early.
    pub async fn discard(&self, delivery: &Delivery) {
        if let Some(hash) = delivery.object() {
            self.bucket.remove(hash).await;
        }
    }
}
