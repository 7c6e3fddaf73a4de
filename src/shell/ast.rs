//! The syntax tree of a shell script.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

/// The builtins whose arguments may be assignments.
pub const DECLARATIONS: &str = "declare typeset local export readonly";

/// Parsing always gives what it found, whatever else went wrong.
#[derive(Debug, Default)]
pub struct Script {
    pub list: List,
    /// The first syntax error.
    pub problem: Option<String>,
    /// Where the grammar was first broken, unless the text only stops short.
    pub problem_at: Option<usize>,
    pub too_deep: bool,
}

pub type List = Vec<Item>;

/// Pipelines joined by `&&` and `||`.
#[derive(Debug)]
pub struct Item {
    pub first: Pipeline,
    pub rest: Vec<(Join, Pipeline)>,
    pub background: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Join {
    And,
    Or,
}

#[derive(Debug)]
pub struct Pipeline {
    pub negated: bool,
    pub commands: Vec<Command>,
}

#[derive(Debug)]
pub struct Command {
    pub form: Form,
    pub redirects: Vec<Redirect>,
    pub range: Range<usize>,
}

#[derive(Debug)]
pub enum Form {
    Simple {
        assignments: Vec<Assignment>,
        words: Vec<Word>,
    },
    Group(List),
    Subshell(List),
    If {
        branches: Vec<(List, List)>,
        otherwise: List,
    },
    While {
        until: bool,
        test: List,
        body: List,
    },
    For {
        name: String,
        words: Word,
        body: List,
        is_menu: bool,
    },
    Count {
        start: Word,
        test: Word,
        step: Word,
        body: List,
    },
    Case {
        subject: Word,
        arms: Vec<Arm>,
    },
    Function {
        name: String,
        body: Rc<Command>,
    },
    Arithmetic(Word),
    /// The words and operators between `[[` and `]]`.
    Conditional(Vec<Word>),
}

#[derive(Debug)]
pub struct Arm {
    pub patterns: Vec<Word>,
    pub body: List,
    pub end: ArmEnd,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ArmEnd {
    Stop,
    FallThrough,
    KeepMatching,
}

#[derive(Debug)]
pub struct Redirect {
    pub descriptor: Option<u32>,
    pub action: Action,
    /// A here-document's text is only read at the end of its line.
    pub word: Rc<OnceCell<Word>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Read,
    Write { append: bool, both: bool },
    CopyInput,
    CopyOutput,
    HereDocument,
    HereString,
}

#[derive(Clone, Debug)]
pub struct Assignment {
    /// Empty for `[key]=value` inside an array.
    pub name: String,
    pub index: Option<Word>,
    pub append: bool,
    pub value: Word,
}

pub type Word = Vec<Part>;

#[derive(Clone, Debug)]
pub enum Part {
    /// Unquoted text, in which braces, `~` and wildcards count.
    Bare(String),
    Quoted(String),
    Double(Word),
    Parameter(Rc<Parameter>),
    Substitution(Rc<List>),
    Process {
        list: Rc<List>,
        is_output: bool,
    },
    Arithmetic(Word),
    /// The elements of an array, or the words of a `for`.
    Words(Vec<Word>),
    /// An argument of `declare` and its kind, or an array's element with its key.
    Assignment(Rc<Assignment>),
}

#[derive(Debug, Default)]
pub struct Parameter {
    pub name: String,
    pub index: Option<Word>,
    pub length: bool,
    pub indirect: bool,
    pub operator: Operator,
    pub first: Word,
    pub second: Option<Word>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Operator {
    #[default]
    None,
    /// `-`, `=`, `?` or `+`; after a colon, empty counts as unset.
    Test {
        sign: u8,
        colon: bool,
    },
    Trim {
        suffix: bool,
        longest: bool,
    },
    Replace(Anchor),
    Slice,
    Case {
        upper: bool,
        all: bool,
    },
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Anchor {
    First,
    All,
    Start,
    End,
}

/// The text of a word that is written without quotes or expansions.
pub fn bare(word: &[Part]) -> Option<&str> {
    if let [Part::Bare(text)] = word { Some(text) } else { None }
}

impl Redirect {
    pub fn word(&self) -> &[Part] {
        self.word.get().map_or(&[], Vec::as_slice)
    }
}

impl Item {
    pub fn pipelines(&self) -> impl Iterator<Item = &Pipeline> {
        std::iter::once(&self.first).chain(self.rest.iter().map(|(_, pipeline)| pipeline))
    }
}

impl Command {
    /// The first word of a simple command, if it is plain text.
    pub fn name(&self) -> Option<&str> {
        if let Form::Simple { words, .. } = &self.form { bare(words.first()?) } else { None }
    }

    /// Whether one of the command's own words has a substitution, a default or an index.
    pub fn may_have_alternatives(&self) -> bool {
        match &self.form {
            Form::Simple { assignments, words } => {
                assignments.iter().map(|assignment| &assignment.value).chain(words).any(|word| may_vary(word))
            }
            Form::For { words, .. } => may_vary(words),
            _ => false,
        }
    }

    /// The first answer of `find` for a variable that the command expands itself, outside any body.
    pub fn find_variable<T>(&self, find: &impl Fn(&str) -> Option<T>) -> Option<T> {
        let own = match &self.form {
            Form::Simple { assignments, words } => {
                let mut words = assignments.iter().map(|assignment| &assignment.value).chain(words);
                let mut extended =
                    assignments.iter().filter(|assignment| assignment.append || assignment.index.is_some());
                words
                    .find_map(|word| in_word(word, find))
                    .or_else(|| extended.find_map(|assignment| find(&assignment.name)))
            }
            Form::For { words: word, .. } | Form::Case { subject: word, .. } => in_word(word, find),
            Form::Conditional(words) => words.iter().find_map(|word| in_word(word, find)),
            _ => None,
        };
        own.or_else(|| self.redirects.iter().find_map(|redirect| in_word(redirect.word(), find)))
    }
}

fn may_vary(word: &[Part]) -> bool {
    word.iter().any(|part| match part {
        Part::Substitution(_) => true,
        Part::Double(inner) => may_vary(inner),
        Part::Parameter(parameter) => {
            let has_index =
                parameter.index.as_deref().is_some_and(|index| !matches!(index, [Part::Quoted(all)] if all == "@"));
            has_index || matches!(parameter.operator, Operator::Test { .. }) || may_vary(&parameter.first)
        }
        Part::Words(words) => words.iter().any(|word| may_vary(word)),
        Part::Assignment(assignment) => may_vary(&assignment.value),
        _ => false,
    })
}

fn in_word<T>(word: &[Part], find: &impl Fn(&str) -> Option<T>) -> Option<T> {
    word.iter().find_map(|part| match part {
        Part::Double(inner) => in_word(inner, find),
        Part::Parameter(parameter) => {
            let is_argument = parameter.name.starts_with(|first: char| first.is_ascii_digit() || "*#".contains(first));
            find(if is_argument { "@" } else { &parameter.name }).or_else(|| in_word(&parameter.first, find))
        }
        Part::Substitution(list) => {
            let mut commands = list.iter().flat_map(Item::pipelines).flat_map(|pipeline| &pipeline.commands);
            commands.find_map(|command| command.find_variable(find))
        }
        Part::Words(words) => words.iter().find_map(|word| in_word(word, find)),
        Part::Assignment(assignment) => in_word(&assignment.value, find),
        _ => None,
    })
}
