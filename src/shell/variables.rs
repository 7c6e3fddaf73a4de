//! Reading and setting variables, and the environment.

use std::rc::Rc;

use super::content::{Array, Content, Key, Variable};
use crate::analysis::Analysis;
use crate::places::secrets;
use crate::text::{is_name, listed};
use crate::value::{Source, Value};

pub const FOLDER: &str = ".";
pub const ARGUMENTS: &str = "@";
pub const TRAPS: &str = "!traps";
pub const FOLDER_STACK: &str = "!stack";

const USUAL_SEPARATORS: &str = " \t\n";
/// Variables that a shell sets by itself, to what cannot be known here.
const SET_BY_SHELL: &str = "RANDOM SRANDOM SECONDS LINENO BASHPID PPID UID EUID HOSTNAME OSTYPE MACHTYPE HOSTTYPE SHLVL
    EPOCHSECONDS EPOCHREALTIME PIPESTATUS FUNCNAME GROUPS OLDPWD BASH BASH_VERSION BASH_VERSINFO BASH_REMATCH
    BASH_COMMAND BASH_LINENO SHELLOPTS DIRSTACK OPTIND COLUMNS LINES";

impl Analysis<'_> {
    /// What the call has done to a variable, as far as this process can see it.
    pub(super) fn declared(&self, name: &str) -> Option<&Rc<Variable>> {
        let is_visible = |variable: &&Rc<Variable>| {
            variable.generation == self.shell.generation || variable.is_exported || name == FOLDER
        };
        self.shell.variables.get(name).filter(is_visible)
    }

    /// The variable that `name` is a reference to. A reference to a reference is not followed.
    fn referent(&self, name: &str) -> Option<Rc<str>> {
        if let [Content::Reference(target)] = &self.declared(name)?.choices[..] { Some(target.clone()) } else { None }
    }

    /// A variable's content, which is never [`Content::Inherited`].
    pub(super) fn content(&self, name: &str) -> Content {
        let referent = self.referent(name);
        let name = referent.as_deref().unwrap_or(name);
        match self.declared(name).map(|variable| variable.content()) {
            _ if name == "PWD" => Content::Scalar(self.folder().into()),
            None | Some(Content::Inherited) => self.inherited(name),
            Some(content) => content,
        }
    }

    pub(super) fn inherited(&self, name: &str) -> Content {
        let text = match self.shell.remote {
            Some(_) => (name == "HOME").then_some(crate::analysis::REMOTE_HOME),
            None if listed("OLDPWD SHLVL", name) => None,
            None => self.world.env.get(name).map(String::as_str),
        };
        let secret = || Value::unknown_from(vec![Source::Variable(name.into())]);
        match text {
            _ if name == ARGUMENTS => Content::Array(Array::default()),
            _ if name == "IFS" => Content::Scalar(USUAL_SEPARATORS.into()),
            _ if name == "_" => Content::Scalar(self.flow.last_argument.clone().unwrap_or_else(Value::unknown)),
            _ if !is_name(name) => Content::Unset,
            Some(text) if !text.is_empty() && secrets::is_secret_variable(name, text) => Content::Scalar(secret()),
            Some(text) => Content::Scalar(text.into()),
            // The agent's shell may have a secret that the hook was not given.
            None if secrets::names_a_secret(name) && !name.contains(char::is_lowercase) => Content::Scalar(secret()),
            None if self.shell.is_open || listed(SET_BY_SHELL, name) => Content::Scalar(Value::unknown()),
            None => Content::Unset,
        }
    }

    /// A variable's value, if it has one.
    pub fn assigned(&self, name: &str) -> Option<Value> {
        match self.content(name) {
            Content::Scalar(value) => Some(value),
            content => content.into_array().get(Some(&Key::Index(0))),
        }
    }

    /// A variable's value; empty, and marked so, if nothing assigns it.
    pub fn variable(&self, name: &str) -> Value {
        self.assigned(name).unwrap_or_else(|| self.unset_value(name))
    }

    pub(super) fn unset_value(&self, name: &str) -> Value {
        match self.shell.settings.refuses_unset {
            true => Value::unknown(),
            false => Value::default().with_source(Source::Unset(name.into())),
        }
    }

    /// The characters at which words are split.
    pub(super) fn separators(&self) -> Value {
        self.assigned("IFS").map_or_else(|| USUAL_SEPARATORS.into(), Value::certain)
    }

    pub(super) fn array(&self, name: &str) -> Array {
        self.content(name).into_array()
    }

    pub(super) fn change(&mut self, name: &str, change: impl FnOnce(&mut Variable)) {
        self.change_itself(self.referent(name).as_deref().unwrap_or(name), change);
    }

    /// Replaces what a variable holds, even if it is a reference.
    pub(super) fn rebind(&mut self, name: &str, content: Content) {
        self.change_itself(name, |variable| variable.choices = vec![content]);
    }

    fn change_itself(&mut self, name: &str, change: impl FnOnce(&mut Variable)) {
        let fresh = || Variable { is_exported: self.world.env.contains_key(name), ..Variable::inherited() };
        let mut variable = self.declared(name).map_or_else(fresh, |variable| Variable::clone(variable));
        variable.generation = self.shell.generation;
        change(&mut variable);
        self.shell.variables.insert(name.into(), Rc::new(variable));
    }

    pub(super) fn set_content(&mut self, name: &str, content: Content) {
        let exports = self.shell.settings.exports_all && is_name(name);
        self.change(name, |variable| {
            variable.is_exported |= exports;
            variable.choices = vec![content];
        });
    }

    pub fn set_variable(&mut self, name: &str, mut value: Value) {
        value.loose = false;
        self.set_content(name, Content::Scalar(value));
    }

    pub(super) fn set_array(&mut self, name: &str, values: impl IntoIterator<Item = Value>) {
        self.set_content(name, Content::Array(Array::of(values)));
    }

    /// Sets a variable that programs inherit.
    pub fn export(&mut self, name: &str, value: Value) {
        self.set_variable(name, value);
        self.change(name, |variable| variable.is_exported = true);
    }

    /// Exports the variables of a dotenv file, as `dotenv` and its libraries do.
    pub fn load_dotenv(&mut self, file: &Value) {
        let text = self.read_text(file);
        for entry in crate::dotenv::entries(text.sketch()) {
            self.export(&entry.name, text.derive(entry.value));
        }
    }

    pub fn unset(&mut self, name: &str) {
        self.set_content(name, Content::Unset);
    }

    pub(super) fn forget(&mut self, name: &str) {
        self.set_content(name, Content::Array(Array::unknown(Vec::new())));
    }

    /// The variables that a program would inherit, or with `all`, the shell's own as well.
    pub fn environment(&self, all: bool) -> Vec<(String, Value)> {
        let own = self.shell.variables.iter().filter(|(name, variable)| is_name(name) && (all || variable.is_exported));
        let inherited = self.world.env.keys().filter(|_| self.shell.remote.is_none()).map(String::as_str);
        let names: std::collections::BTreeSet<_> = own.map(|(name, _)| &**name).chain(inherited).collect();
        self.spend(names.len());
        names.into_iter().filter_map(|name| Some((name.into(), self.assigned(name)?))).collect()
    }

    /// The working directory. Where it may be one of several, this is the likeliest.
    pub fn folder(&self) -> &str {
        match self.shell.variables.get(FOLDER).and_then(|folder| folder.choices.first()) {
            Some(Content::Scalar(folder)) => folder.sketch(),
            _ => "\0",
        }
    }

    /// Moves to `folder`, as seen from the present one.
    pub fn set_folder(&mut self, folder: &Value) {
        let folder = crate::path::join(self.folder(), folder.sketch());
        self.set_variable(FOLDER, folder.into());
    }

    /// `text` with a leading `~` expanded, for programs that do that themselves.
    pub fn tilde(&self, text: &Value) -> Value {
        let (first, rest) = text.sketch().split_at(text.sketch().find('/').unwrap_or(text.sketch().len()));
        match first.strip_prefix('~').and_then(|user| self.home_of(user)) {
            Some(home) => text.derive(home.sketch().to_owned() + rest),
            None => text.clone(),
        }
    }

    pub(super) fn home_of(&self, user: &str) -> Option<Value> {
        let own = || self.assigned("HOME").unwrap_or_else(|| self.world.home.as_str().into());
        Some(match user {
            "" => own(),
            "+" => self.folder().into(),
            "-" => self.variable("OLDPWD"),
            _ if self.world.var("USER") == Some(user) && self.shell.remote.is_none() => self.world.home.as_str().into(),
            "root" => "/root".into(),
            _ if is_name(user) => format!("/home/{user}").into(),
            _ => return None,
        })
    }
}
