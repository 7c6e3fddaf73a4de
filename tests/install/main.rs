//! Install, uninstall and doctor: their laws, and the real binary in a scratch home.

#[cfg(unix)]
mod commands;
#[cfg(unix)]
mod doctor;
#[cfg(unix)]
mod home;
mod laws;
