//! A run's bucket: files of any size, in the layout of a JetStream object store.
//!
//! The client's own `put` leaves the chunks of a failed upload behind, which keeps a full store full. Its `delete`
//! needs room to write, and its `get` takes a consumer for each download. So the chunks are written and read here.

use std::fs::File;
use std::io::{Read, Seek, Write};

use async_nats::HeaderMap;
use async_nats::jetstream::object_store::ObjectInfo;
use async_nats::jetstream::stream::{DirectGetError, DirectGetErrorKind, Stream};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE;
use serde_json::{Value, json};

use crate::failure::{Failure, Kind};
use crate::link::Link;

const LARGEST_CHUNK: usize = 512 << 10;

pub struct Bucket {
    link: Link,
    name: String,
    stream: Stream<()>,
}

impl Bucket {
    pub async fn open(link: Link, name: &str) -> Result<Bucket, Failure> {
        let stream = link.jetstream.get_stream_no_info(format!("OBJ_{name}")).await;
        let stream = stream.map_err(|cause| Failure::of("open a bucket", cause))?;
        Ok(Bucket { link, name: name.to_owned(), stream })
    }

    fn record_subject(&self, object: &str) -> String {
        format!("$O.{}.M.{}", self.name, URL_SAFE.encode(object))
    }

    fn chunk_subject(&self, upload: &str) -> String {
        format!("$O.{}.C.{upload}", self.name)
    }

    /// Stores a file, unless the bucket has an object of that name. If it fails, none of it stays.
    pub async fn put(&self, action: &str, object: &str, file: &File) -> Result<(), Failure> {
        let put = async || {
            if self.record(object).await?.is_some() {
                return Ok(());
            }
            let upload = format!("{:032x}", fastrand::u128(..));
            let stored = self.upload(object, &upload, file).await;
            if stored.is_err() {
                // The record may have been stored, and only the answer lost.
                if self.record(object).await.is_ok_and(|record| record.is_some_and(|record| record.nuid == upload)) {
                    return Ok(());
                }
                self.delete_all(self.chunk_subject(&upload)).await;
            }
            stored
        };
        self.link.persist(action, put).await
    }

    async fn upload(&self, object: &str, upload: &str, mut file: &File) -> Result<(), async_nats::Error> {
        file.rewind().map_err(Failure::local)?;
        let (jetstream, chunk_size) = (&self.link.jetstream, self.link.largest_payload().min(LARGEST_CHUNK));
        let (mut size, mut chunks) = (0, 0);
        loop {
            let mut chunk = Vec::with_capacity(chunk_size);
            if file.take(chunk_size as u64).read_to_end(&mut chunk).map_err(Failure::local)? == 0 {
                break;
            }
            (size, chunks) = (size + chunk.len(), chunks + 1);
            jetstream.publish(self.chunk_subject(upload), chunk.into()).await?.await?;
        }
        let record = json!({"name": object, "bucket": self.name, "nuid": upload, "size": size, "chunks": chunks});
        let mut replaces_earlier = HeaderMap::new();
        replaces_earlier.insert("Nats-Rollup", "sub");
        let subject = self.record_subject(object);
        jetstream.publish_with_headers(subject, replaces_earlier, record.to_string().into()).await?.await?;
        Ok(())
    }

    /// An object, in a temporary file. None if the bucket has none of that name.
    pub async fn get(&self, action: &str, object: &str) -> Result<Option<File>, Failure> {
        let get = async || -> Result<Option<File>, async_nats::Error> {
            let Some(record) = self.record(object).await? else { return Ok(None) };
            let (mut file, mut sequence) = (tempfile::tempfile().map_err(Failure::local)?, 1);
            for _ in 0..record.chunks {
                let chunk = self.stream.direct_get_next_for_subject(self.chunk_subject(&record.nuid), Some(sequence));
                let Some(chunk) = if_found(chunk.await)? else {
                    return Err(Failure::new(Kind::Missing, action, "a part of it is gone").into());
                };
                file.write_all(&chunk.payload).map_err(Failure::local)?;
                sequence = chunk.sequence + 1;
            }
            file.rewind().map_err(Failure::local)?;
            Ok(Some(file))
        };
        self.link.persist(action, get).await
    }

    /// Frees an object's room early. What this misses goes with the bucket.
    pub async fn remove(&self, object: &str) {
        if let Ok(Some(record)) = self.record(object).await {
            for subject in [self.record_subject(object), self.chunk_subject(&record.nuid)] {
                self.delete_all(subject).await;
            }
        }
    }

    /// One by one, since NATS 2.9 goes on counting what a purge of one subject has removed, and stays full.
    async fn delete_all(&self, subject: String) {
        let (request, mut sequence) = (format!("STREAM.MSG.DELETE.OBJ_{}", self.name), 1);
        while let Ok(message) = self.stream.direct_get_next_for_subject(&subject, Some(sequence)).await {
            let order = json!({"seq": message.sequence, "no_erase": true});
            let _: Result<Value, _> = self.link.jetstream.request(request.clone(), &order).await;
            sequence = message.sequence + 1;
        }
    }

    pub async fn record(&self, object: &str) -> Result<Option<ObjectInfo>, async_nats::Error> {
        match if_found(self.stream.direct_get_last_for_subject(self.record_subject(object)).await)? {
            Some(message) => Ok(Some(serde_json::from_slice(&message.payload)?)),
            None => Ok(None),
        }
    }
}

fn if_found<T>(answer: Result<T, DirectGetError>) -> Result<Option<T>, DirectGetError> {
    match answer {
        Err(error) if error.kind() == DirectGetErrorKind::NotFound => Ok(None),
        answer => answer.map(Some),
    }
}
