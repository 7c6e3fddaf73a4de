//! The syntax tree of a PowerShell script. Names are in lower case, and chains are flat so that only nesting is deep.

use std::ops::Range;
use std::rc::Rc;

#[derive(Default)]
pub struct Block {
    pub parameters: Vec<Parameter>,
    pub statements: Vec<Statement>,
}

pub struct Parameter {
    pub name: String,
    pub default: Option<Expression>,
    pub is_switch: bool,
    pub is_mandatory: bool,
    pub is_piped: bool,
}

pub struct Statement {
    pub form: Form,
    pub range: Range<usize>,
}

pub enum Form {
    /// Pipelines joined by `&&` and `||`, each with whether `&&` follows it.
    Pipelines(Vec<(Vec<Stage>, bool)>),
    Assignment {
        target: Expression,
        operator: u8,
        value: Box<Statement>,
    },
    If {
        branches: Vec<(Expression, Block)>,
        otherwise: Block,
    },
    ForEach {
        name: String,
        list: Block,
        body: Block,
    },
    /// Any other loop: its tests and counters, and its body.
    Loop {
        head: Block,
        body: Block,
    },
    Switch {
        subject: Block,
        /// Its lines are the subject.
        file: Option<Expression>,
        is_exact: bool,
        arms: Vec<(Expression, Block)>,
    },
    Try {
        body: Block,
        handlers: Vec<Block>,
        finally: Block,
    },
    Function {
        name: String,
        body: Rc<Block>,
    },
    Jump(Jump, Option<Box<Statement>>),
}

/// How far a statement leaves what it is in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Jump {
    Loop,
    Return,
    Throw,
    Exit,
}

pub struct Stage {
    pub kind: StageKind,
    pub words: Vec<Expression>,
    pub redirects: Vec<Redirect>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum StageKind {
    Expression,
    Command,
    /// A command after `.`, which shares its caller's variables.
    Sourced,
}

pub struct Redirect {
    pub takes_output: bool,
    pub appends: bool,
    pub file: Expression,
}

pub enum Expression {
    Text(String),
    /// `-Name` or `-Name:value` among a command's arguments, as spelled.
    Parameter(String, Option<Box<Expression>>),
    Variable(String),
    Splat(String),
    Type(String),
    /// The parts of a string or word.
    Joined(Vec<Expression>),
    List(Vec<Expression>),
    Group(Block),
    Script(Rc<Block>),
    Table(Vec<(Expression, Statement)>),
    /// An operator or a cast.
    Unary(String, Box<Expression>),
    /// Operators of one precedence, from left to right.
    Binary(Box<Expression>, Vec<(String, Expression)>),
    Access(Box<Expression>, Vec<Step>),
}

pub enum Step {
    Property(String),
    Method(String, Vec<Expression>),
    Index(Expression),
}

impl Block {
    /// The expression that is all there is to it.
    pub fn only_expression(&self) -> Option<&Expression> {
        let [Statement { form: Form::Pipelines(pipelines), .. }] = self.statements.as_slice() else { return None };
        let [(stages, _)] = pipelines.as_slice() else { return None };
        let [Stage { kind: StageKind::Expression, words, .. }] = stages.as_slice() else { return None };
        words.first()
    }
}
