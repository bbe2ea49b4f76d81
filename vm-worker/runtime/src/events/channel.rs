//! The listeners of one event.

use std::time::Duration;

use super::chain::Chain;
use crate::process;

/// `L` is the type of a listener, a plain function. Listeners are called in the order of their subscription.
pub struct Channel<L>(Chain<L>);

impl<L: Copy> Channel<L> {
    pub(crate) const fn new() -> Channel<L> {
        Channel(Chain::new())
    }

    /// For the life of the process and of its forks, so a tool that can be turned off keeps a switch of its own.
    pub fn subscribe(&self, listener: L) {
        self.0.push(listener);
    }

    /// With no listener, a loop over these costs one load and one branch.
    #[inline]
    pub fn listeners(&self) -> impl Iterator<Item = L> {
        self.0.iter().copied()
    }

    #[inline]
    pub fn has_listeners(&self) -> bool {
        self.0.iter().next().is_some()
    }

    /// Begins an event that has a duration. The clock is read only if somebody listens.
    #[inline]
    pub fn start(&self) -> Start {
        Start(self.has_listeners().then(|| process::nano_time()))
    }
}

/// When an event began. It is unknown if the first listener has subscribed since.
#[derive(Clone, Copy)]
pub struct Start(Option<i64>);

impl Start {
    pub fn elapsed(self) -> Option<Duration> {
        self.0.map(|start| Duration::from_nanos((process::nano_time() - start) as u64))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_listeners_in_order_and_times_only_for_them() {
        let channel: Channel<fn(i32) -> i32> = Channel::new();
        assert!(channel.start().elapsed().is_none());
        channel.subscribe(|value| value + 1);
        channel.subscribe(|value| value * 10);
        assert_eq!(channel.listeners().fold(1, |value, listener| listener(value)), 20);
        assert!(channel.start().elapsed().is_some());
    }
}
