//! Living with the guard: policy files, permissions, the log and the commands around them.

mod machine;
mod manual;
mod secrets;
mod settings;
