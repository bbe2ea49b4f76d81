//! Takes [secrets](crate::secrets) out of an attempt that has ended. Its slot has masked each step's own in the logs.

use super::Order;
use crate::error::{IoContext, Result};
use crate::secrets::{Holder, Mask};
use crate::store::Attempt;

impl Order {
    pub(super) async fn conceal(&self, attempt: &mut Attempt) -> Result<()> {
        let mask = Mask::of_test(&self.case.test, &self.case.cell.flags);
        attempt
            .reason
            .iter_mut()
            .chain(&mut attempt.signature)
            .chain(&mut attempt.notes)
            .chain(
                attempt.methods.iter_mut().flat_map(|method| [&mut method.name].into_iter().chain(&mut method.reason)),
            )
            .for_each(|text| mask.apply(text));
        for step in &mut attempt.steps {
            step.command.args.iter_mut().chain(step.command.env.values_mut()).for_each(|text| mask.apply(text));
            step.command.conceal();
        }
        if mask.is_empty() {
            return Ok(());
        }
        // A core dump takes long to search, and other tests must not wait for that.
        let folder = self.folder();
        let masked = tokio::task::spawn_blocking(move || mask.apply_to_files(&folder)).await;
        masked.cannot_do("mask secrets")?.cannot("mask the secrets in", &self.folder())
    }
}
