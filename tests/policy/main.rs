//! Living with the guard: policy files, permissions, the log and the commands around them.

#[cfg(unix)]
mod blocks;
mod machine;
mod manual;
mod runners;
mod secrets;
mod settings;
#[cfg(unix)]
mod shells;
