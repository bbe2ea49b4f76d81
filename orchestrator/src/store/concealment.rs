//! Takes [secrets](crate::secrets) out of what is recorded, and puts them back into a run that is to go on.

use std::sync::Arc;

use super::{Entry, Run, bounds};
use crate::error::Result;
use crate::plan::Settings;
use crate::secrets::{Asker, Holder, Visitor};

impl Holder for Settings {
    fn visit_secrets(&mut self, visitor: &mut Visitor) {
        self.wrapper.iter_mut().for_each(|wrapper| wrapper.args.visit_secrets(visitor));
        self.conduct.on_timeout.iter_mut().for_each(|line| line.visit_secrets(visitor));
        self.selection.jtreg.compiler_options.visit_secrets(visitor);
        self.selection.jtreg.java_options.visit_secrets(visitor);
    }
}

impl Entry {
    pub(super) fn conceal(&mut self) {
        match self {
            Entry::Run(header) => {
                header.settings.conceal();
                header.cells.iter_mut().for_each(|cell| cell.flags.conceal());
                header.parts.iter_mut().flat_map(|part| &mut part.flags).for_each(Holder::conceal);
            }
            Entry::Sitting(sitting) => {
                sitting.command.conceal();
                sitting.conduct.on_timeout.iter_mut().for_each(Holder::conceal);
            }
            Entry::Cell(cell) => cell.flags.conceal(),
            Entry::Test(test) => Arc::make_mut(test).conceal(),
            // An attempt is concealed where it runs, since only that host knows its own environment.
            Entry::Attempt(_) | Entry::Case { .. } | Entry::Started { .. } | Entry::End(_) => {}
        }
    }
}

impl Run {
    /// Enough to resume it, since its tests are read again.
    pub fn restore_cells(&mut self, asker: &mut Asker) -> Result<()> {
        asker.restore(&mut self.header.settings)?;
        for cell in &mut self.header.cells {
            asker.restore(&mut cell.flags)?;
            let restored = Arc::new(cell.clone());
            for result in self.cases.values_mut().filter(|result| result.case.cell.name == cell.name) {
                result.case.cell = restored.clone();
            }
        }
        Ok(())
    }

    /// Enough to run the case that [`Run::find`] finds by this name.
    pub fn restore_case(&mut self, name: &str, asker: &mut Asker) -> Result<()> {
        asker.restore(&mut self.header.settings)?;
        let cases = bounds::with_baselines(self, self.find(name)?);
        for name in Vec::from_iter(cases.into_iter().map(|case| case.name.clone())) {
            let case = &mut self.cases[&name].case;
            asker.restore(Arc::make_mut(&mut case.test))?;
            asker.restore(&mut Arc::make_mut(&mut case.cell).flags)?;
        }
        Ok(())
    }
}
