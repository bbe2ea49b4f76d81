//! Why a command line is refused, in `java`'s words, since scripts and tests match them.

/// Displays as the whole text for stderr. The exit status is 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OptionError {
    /// The command line as a whole cannot be read.
    #[error("Error: {0}")]
    Launcher(String),
    /// One of the VM's options is wrong.
    #[error(
        "{0}\nError: Could not create the Java Virtual Machine.\n\
         Error: A fatal exception has occurred. Program will exit."
    )]
    Vm(String),
    /// The flags do not fit together.
    #[error("Error occurred during initialization of VM\n{0}")]
    Initialization(String),
}

pub(crate) type Result<T> = std::result::Result<T, OptionError>;
