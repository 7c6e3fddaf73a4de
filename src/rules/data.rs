//! Rules about data held by services. Each tool has its own, so that one can be switched off alone.

rules! {}
