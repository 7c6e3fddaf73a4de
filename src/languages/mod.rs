//! Other languages than bash, read into the same effects.

pub mod cmd;
pub mod dialect;
pub mod interpreted;
pub mod powershell;
pub mod sql;
pub mod windows;
