//! Rules about data held by services. Each tool has its own, so that one can be switched off alone.

const BY_SQL: &str = "destroy data with {}";
const NARROW_SQL: &str = "Delete only the rows that you mean, with a WHERE, or ask the user to run it.";

rules! {
    SQL_DRIVER "data.sql-driver" Standard: BY_SQL, NARROW_SQL, blocks "", allows "";
}
