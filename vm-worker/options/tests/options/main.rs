//! Checks the crate against HotSpot, and by example where the two differ on purpose.

mod command_line;
mod compile_commands;
mod flag_table;
mod jdk;
mod oracle;
