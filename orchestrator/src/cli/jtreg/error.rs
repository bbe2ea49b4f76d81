//! What can be wrong with jtreg's command line. Each has jtreg's exit status for a bad option.

use crate::catalog::TagExpressionError;
use crate::error::Error;
use crate::jtreg::NumberError;
use crate::units::UnitError;

#[derive(Debug, thiserror::Error)]
pub enum CommandLineError {
    #[error("{word}: {cause}")]
    Option { word: String, cause: OptionError },
    #[error("{file}: a quote is not closed")]
    OpenQuote { file: String },
    #[error(transparent)]
    Unreadable(Error),
}

#[derive(Debug, thiserror::Error)]
pub enum OptionError {
    #[error("stressctl does not support this option; `stressctl jtreg -help` lists the rest")]
    Unsupported,
    #[error("stressctl does not support this property")]
    UnsupportedProperty,
    #[error("it needs a value")]
    NoValue,
    #[error("stressctl reports the tests of this run: `files` or `executed`")]
    Report,
    #[error("the only thread factory of stressctl is Virtual")]
    ThreadFactory,
    #[error("stressctl loads no plug-in")]
    PlugIn,
    #[error("the size is a number of characters")]
    OutputSize,
    #[error("a status is pass, fail, error or notRun")]
    Status,
    #[error("the choices are quiet, error and run")]
    Ignore,
    #[error("it takes a number from 1, or auto")]
    Concurrency,
    #[error(transparent)]
    Keywords(#[from] TagExpressionError),
    #[error(transparent)]
    Pattern(#[from] globset::Error),
    #[error(transparent)]
    Version(#[from] NumberError),
    #[error(transparent)]
    Factor(#[from] UnitError),
}
