//! What the server can refuse, and whether asking again can help.

use std::error::Error as StdError;
use std::fmt::Display;

use async_nats::jetstream::context::{
    CreateStreamError, CreateStreamErrorKind, GetStreamError, GetStreamErrorKind, PublishError, PublishErrorKind,
};
use async_nats::jetstream::stream::{ConsumerError, ConsumerErrorKind, RawMessageError, RawMessageErrorKind};
use async_nats::jetstream::{self, ErrorCode};

#[derive(Debug, thiserror::Error)]
#[error("cannot {action} on the NATS server: {cause}")]
pub struct Failure {
    pub kind: Kind,
    action: String,
    cause: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// No answer, or the server is starting, stopping or electing a leader.
    Passing,
    /// The store has no room. That lasts until something is removed from it.
    Full,
    /// The stream has as many consumers as the server allows.
    TooManyConsumers,
    /// The stream, consumer or object is not there. Among several servers, it may not be there *yet*.
    Missing,
    Permanent,
}

/// The refusals that a limit causes, each with the setting that raises it.
const LIMITS: [(ErrorCode, Kind, &str); 6] = [
    (ErrorCode(10002), Kind::Full, "the account's store is full; raise its `max_file`"),
    (ErrorCode(10023), Kind::Full, "the store is full; raise `max_file_store`"),
    (ErrorCode(10047), Kind::Full, "the store is full; raise `max_file_store`"),
    (ErrorCode(10026), Kind::TooManyConsumers, "a run needs at least 2 consumers; raise `max_consumers`"),
    (ErrorCode(10027), Kind::Permanent, "a run needs 2 streams; raise `max_streams`"),
    (ErrorCode(10113), Kind::Permanent, "a run cannot know its size ahead; turn `max_bytes_required` off"),
];

impl Failure {
    pub(crate) fn new(kind: Kind, action: &str, cause: impl Display) -> Failure {
        Failure { kind, action: action.to_owned(), cause: cause.to_string() }
    }

    pub(crate) fn of(action: &str, cause: impl Into<async_nats::Error>) -> Failure {
        let cause = cause.into();
        let mut next: Option<&(dyn StdError + 'static)> = Some(&*cause);
        while let Some(error) = next {
            if let Some(known) = Failure::recognize(action, error) {
                return known;
            }
            next = error.source();
        }
        Failure::new(Kind::Passing, action, cause)
    }

    fn recognize(action: &str, error: &(dyn StdError + 'static)) -> Option<Failure> {
        if let Some(failure) = error.downcast_ref::<Failure>() {
            return Some(Failure::new(failure.kind, action, &failure.cause));
        }
        if let Some(publish) = error.downcast_ref::<PublishError>() {
            let is_too_large = publish.kind() == PublishErrorKind::MaxPayloadExceeded;
            return is_too_large
                .then(|| Failure::new(Kind::Permanent, action, format!("{error}; raise `max_payload`")));
        }
        let answer = answer_in(error)?;
        if let Some((_, kind, advice)) = LIMITS.iter().find(|(code, ..)| *code == answer.error_code()) {
            return Some(Failure::new(*kind, action, format!("{answer}: {advice}")));
        }
        let kind = match answer.code() {
            404 => Kind::Missing,
            400..500 => Kind::Permanent,
            _ => Kind::Passing,
        };
        Some(Failure::new(kind, action, answer))
    }

    /// A failure of this host's own temporary files, which the server cannot mend.
    pub(crate) fn local(cause: std::io::Error) -> Failure {
        Failure::new(Kind::Permanent, "transfer a file", format!("this host's temporary file failed: {cause}"))
    }
}

/// The client keeps JetStream's answer as the source of some errors, and in the kind of others.
fn answer_in(error: &(dyn StdError + 'static)) -> Option<jetstream::Error> {
    if let Some(CreateStreamErrorKind::JetStream(answer)) = error.downcast_ref().map(CreateStreamError::kind) {
        return Some(answer);
    }
    if let Some(GetStreamErrorKind::JetStream(answer)) = error.downcast_ref().map(GetStreamError::kind) {
        return Some(answer);
    }
    if let Some(ConsumerErrorKind::JetStream(answer)) = error.downcast_ref().map(ConsumerError::kind) {
        return Some(answer);
    }
    if let Some(RawMessageErrorKind::JetStream(answer)) = error.downcast_ref().map(RawMessageError::kind) {
        return Some(answer);
    }
    error.downcast_ref().cloned()
}
