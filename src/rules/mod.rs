//! The rule table. It feeds block messages, `catchnet rules` and the manual, and a test runs its examples.

/// When a rule applies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum When {
    /// At every level, whatever the policy says.
    Always,
    /// At every level, unless the policy switches it off.
    Standard,
    Strict,
    ParanoidDeletes,
    ParanoidInterpreters,
}

#[derive(Debug, PartialEq)]
pub struct Rule {
    pub id: &'static str,
    pub when: When,
    /// Completes "This would …". A `{}` stands for the thing at stake.
    pub harm: &'static str,
    /// The safer way to go on, as whole sentences.
    pub instead: &'static str,
    pub blocks: &'static str,
    pub allows: &'static str,
}

/// Defines each rule as a constant, and `ALL` as the list of them.
macro_rules! rules {
    ($($name:ident $id:literal $when:ident: $harm:expr, $instead:expr,
       blocks $blocks:literal, allows $allows:literal;)*) => {
        $(pub const $name: &super::Rule = &super::Rule {
            id: $id, when: super::When::$when, harm: $harm, instead: $instead, blocks: $blocks, allows: $allows,
        };)*
        pub const ALL: &[&super::Rule] = &[$($name),*];
    };
}

pub mod code;
pub mod data;
pub mod files;
pub mod git;
pub mod guard;
pub mod secrets;

/// Every rule, by family.
pub const FAMILIES: [(&str, &[&Rule]); 6] = [
    ("fs", files::ALL),
    ("git", git::ALL),
    ("secret", secrets::ALL),
    ("data", data::ALL),
    ("code", code::ALL),
    ("guard", guard::ALL),
];

pub fn all() -> impl Iterator<Item = &'static Rule> {
    FAMILIES.into_iter().flat_map(|(_, rules)| rules.iter().copied())
}
