//! A list that only grows, and is read without a lock.

use std::any::Any;
use std::sync::OnceLock;

pub(super) struct Chain<T>(OnceLock<Box<(T, Chain<T>)>>);

impl<T> Chain<T> {
    pub const fn new() -> Chain<T> {
        Chain(OnceLock::new())
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        std::iter::successors(self.0.get(), |link| link.1.0.get()).map(|link| &link.0)
    }

    pub fn push(&self, item: T) {
        let (mut rest, mut item) = (self, Some(item));
        while item.is_some() {
            rest = &rest.0.get_or_init(|| Box::new((item.take().expect("the loop has tested it"), Chain::new()))).1;
        }
    }
}

/// What tools keep for one thread: at most one value of each type.
pub(crate) struct Attachments(Chain<Box<dyn Any + Send + Sync>>);

impl Default for Attachments {
    fn default() -> Attachments {
        Attachments(Chain::new())
    }
}

impl Attachments {
    pub fn get<T: Any + Default + Send + Sync>(&self) -> &T {
        let mut rest = &self.0;
        loop {
            let link = rest.0.get_or_init(|| Box::new((Box::new(T::default()), Chain::new())));
            match link.0.downcast_ref() {
                Some(value) => return value,
                None => rest = &link.1,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::Ordering::Relaxed;
    use std::sync::atomic::{AtomicU32, AtomicU64};

    use super::*;

    #[test]
    fn racing_threads_lose_no_item_and_share_one_attachment_of_each_type() {
        let (chain, attachments) = (Chain::new(), Attachments::default());
        std::thread::scope(|scope| {
            for item in 0..8 {
                let (chain, attachments) = (&chain, &attachments);
                scope.spawn(move || {
                    chain.push(item);
                    attachments.get::<AtomicU32>().fetch_add(1, Relaxed);
                    attachments.get::<AtomicU64>().fetch_add(2, Relaxed);
                });
            }
        });
        assert_eq!(chain.iter().sum::<i32>(), 28);
        assert_eq!(attachments.get::<AtomicU32>().load(Relaxed), 8);
        assert_eq!(attachments.get::<AtomicU64>().load(Relaxed), 16);
    }
}
