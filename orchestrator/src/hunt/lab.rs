//! Runs tests that are made up on the spot, one after another in one slot, as ordinary attempts in a folder apart.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use hunt_program::Program;

use crate::attempt::slot_handle::SlotHandle;
use crate::attempt::{Context, Order};
use crate::build::Built;
use crate::catalog::{Action, Classes, ModuleUse, Step, Test};
use crate::error::{Error, IoContext};
use crate::files;
use crate::plan::{Case, Conduct};
use crate::schedule::Placement;
use crate::store::{Attempt, Turn};
use crate::vm::Cell;

/// Inside the round's folder. It stays there until the findings have been taken out.
pub const LAB_FOLDER: &str = "lab";

/// What one program gets.
pub const TIMEOUT_MS: u64 = 10_000;

/// A list of compilations is long, and results lie among its lines.
const OUTPUT_LIMIT: u64 = 32 << 20;

pub struct Lab<'a> {
    context: Arc<Context>,
    slot: &'a mut SlotHandle,
    placement: Placement,
    /// Makes each folder's name a new one.
    uses: u32,
    deadline: Option<Instant>,
}

/// Why a series of experiments ends early.
pub enum Halt {
    /// The run is stopping.
    Stopped,
    /// The time of a lab that was lent is over.
    OutOfTime,
    /// A program or a build cannot be used, which is a verdict.
    Unfit(String),
    /// The VM does not take the flags.
    Refused(String),
    Error(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Halt {
        Halt::Error(error)
    }
}

/// A test that runs one class.
pub fn test_of(class: &str, modules: &[String], flags: &[String], args: Vec<String>, timeout_ms: u64) -> Test {
    let step = Step { flags: flags.to_vec(), args, ..Step::new(Action::Main(class.to_owned())) };
    let whole = |module: &String| ModuleUse { module: module.clone(), package: None, export: false, open: false };
    Test {
        classes: Classes { modules: modules.iter().map(whole).collect(), ..Classes::default() },
        name: class.to_owned(),
        id: class.to_owned(),
        timeout_ms: Some(timeout_ms),
        steps: vec![step],
        ..Test::default()
    }
}

/// Those that any of the programs needs.
pub fn modules_of(programs: &[Program]) -> Vec<String> {
    Vec::from_iter(programs.iter().any(Program::uses_vectors).then(|| hunt_program::VECTOR_MODULE.to_owned()))
}

impl<'a> Lab<'a> {
    /// `context` gives all but the folder and the seed.
    pub fn new(context: &Context, folder: PathBuf, seed: i64, slot: &'a mut SlotHandle, placement: Placement) -> Self {
        let mut context = Context { folder, ..context.clone() };
        context.settings.seed = seed;
        // Nobody reads the files of an experiment, and there are many.
        context.settings.conduct = Conduct {
            output_limit: OUTPUT_LIMIT,
            retain: Vec::new(),
            on_timeout: None,
            no_native_stacks: true,
            ..context.settings.conduct
        };
        Lab { context: Arc::new(context), slot, placement, uses: 0, deadline: None }
    }

    /// A lab in a new folder inside this one, which runs nothing after that time.
    pub fn lend(&mut self, time: Duration) -> Lab<'_> {
        self.uses += 1;
        let context = Context { folder: self.folder().join(format!("lent/{}", self.uses)), ..(*self.context).clone() };
        let (placement, deadline) = (self.placement.clone(), Instant::now().checked_add(time));
        Lab { context: Arc::new(context), slot: self.slot, placement, uses: 0, deadline }
    }

    fn begin_use(&mut self) -> Result<(), Halt> {
        self.uses += 1;
        if self.deadline.is_some_and(|deadline| Instant::now() > deadline) { Err(Halt::OutOfTime) } else { Ok(()) }
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    pub fn folder(&self) -> &Path {
        &self.context.folder
    }

    /// Ends the slot's templates, so that the next test gets the VM that is at its path by then.
    pub async fn restart(&mut self) {
        self.slot.close().await;
    }

    /// Into a new folder. `like` has the support library.
    pub async fn compile(&mut self, programs: &[Program], cell: &Cell, like: &Built) -> Result<Arc<Built>, Halt> {
        self.begin_use()?;
        let folder = self.folder().join(format!("classes/{}", self.uses));
        std::fs::create_dir_all(&folder).cannot("create", &folder)?;
        let mut sources = Vec::new();
        for program in programs {
            let class_file = program.class_file();
            let file = folder.join(program.class() + if class_file.is_some() { ".class" } else { ".java" });
            sources.extend(class_file.is_none().then(|| file.clone()));
            std::fs::write(&file, class_file.unwrap_or_else(|| program.source().into())).cannot("write", &file)?;
        }
        let options = modules_of(programs).iter().map(|module| format!("--add-modules={module}")).collect();
        if !sources.is_empty()
            && let Some(messages) = self.context.compiler.compile(cell.vm.compiler(), options, sources, &folder).await?
        {
            files::check_space(&folder)?;
            return Err(Halt::Unfit(format!("a program does not compile:\n{messages}")));
        }
        Ok(Arc::new(Built { classes: Some(folder), support: like.support.clone(), ..Built::default() }))
    }

    pub async fn run(&mut self, test: &Test, cell: &Cell, built: &Arc<Built>) -> Result<Attempt, Halt> {
        self.begin_use()?;
        let mut test = test.clone();
        if test.file.is_relative() {
            test.file = self.folder().join(&test.id);
        }
        let order = Order {
            context: self.context.clone(),
            turn: Turn { case: test.id.clone(), round: 1, retry: self.uses },
            case: Case::new(Arc::new(test), Arc::new(cell.clone())),
            built: built.clone(),
            fingerprint: String::new(),
            placement: self.placement.clone(),
        };
        order.run_steps(self.slot).await?.ok_or(Halt::Stopped)
    }

    /// What cannot be read says nothing.
    pub fn stdout(&self, attempt: &Attempt) -> String {
        String::from_utf8_lossy(&std::fs::read(self.folder().join(&attempt.stdout)).unwrap_or_default()).into_owned()
    }
}
