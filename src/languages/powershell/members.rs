//! Properties, methods, and the .NET calls that touch files, the environment or the network.

use super::Shell;
use super::ast::{Expression, Step};
use super::expressions::{names_in, split};
use super::objects::{self, Object, Objects, from_truth, joined, obscured, one, texts, truth};
use crate::effect::{Means, WriteMode};
use crate::languages::{cmd, windows};
use crate::path;
use crate::selection::Filter;
use crate::text::listed;
use crate::value::{HOLE, Stream, Value};
use crate::world::Kind;

/// Members that tell about a text without showing it.
const DESCRIPTIONS: &str = "length count contains containskey startswith endswith indexof equals gettype path filename
    linenumber statuscode lines sum";
const SAME_FILE: &str = "fullname path pspath providerpath mycommand definition source currentusercurrenthost";
/// The unknown number that is the place of a line's first `=`.
const END_OF_NAME: &str = "\0=";
const LISTINGS: &str = "getfiles getdirectories getfilesystementries enumeratefiles enumeratedirectories
    enumeratefilesystementries";
const SPECIAL_FOLDERS: &[(&str, &str)] = &[
    ("userprofile", "~"),
    ("mydocuments personal", "~/Documents"),
    ("desktop desktopdirectory", "~/Desktop"),
    ("mypictures", "~/Pictures"),
    ("applicationdata", "~/AppData/Roaming"),
    ("localapplicationdata", "~/AppData/Local"),
    ("windows system", "C:/Windows"),
    ("programfiles", "C:/Program Files"),
];

impl Shell<'_, '_> {
    pub(super) fn access(&mut self, base: &Expression, steps: &[Step]) -> Objects {
        let mut subject = self.expression(base);
        for (index, step) in steps.iter().enumerate() {
            let class = if let (Expression::Type(class), 0) = (base, index) { Some(class.as_str()) } else { None };
            subject = match (step, class) {
                (Step::Property(name), Some("environment")) if name == "currentdirectory" => self.variable("pwd"),
                (Step::Property(name), Some("environment+specialfolder")) => one(name.as_str()),
                (Step::Property(name), _) => subject.iter().flat_map(|it| self.property(it, name)).collect(),
                (Step::Index(index), _) => {
                    let key = joined(&self.expression(index), " ").sketch().to_lowercase();
                    match (subject.as_slice(), key.parse::<usize>()) {
                        ([table @ Object::Table(_)], _) => self.property(table, &key),
                        (items, Ok(at)) if at < items.len() => vec![items[at].clone()],
                        _ => obscured(&subject),
                    }
                }
                (Step::Method(name, arguments), _) => {
                    let arguments: Vec<_> = arguments.iter().map(|argument| self.expression(argument)).collect();
                    match (class, base) {
                        (Some(class), _) => self.call_static(class, name, &arguments),
                        (None, Expression::Variable(list))
                            if index == 0
                                && listed("add addrange push enqueue", name)
                                && !matches!(subject[..], [Object::Table(_)]) =>
                        {
                            self.set(list, [subject, arguments.concat()].concat());
                            Vec::new()
                        }
                        (None, _) => self.call_method(subject, name, &arguments),
                    }
                }
            };
            subject = self.afford(&subject);
        }
        subject
    }

    pub(super) fn property(&self, object: &Object, name: &str) -> Objects {
        match object {
            _ if listed("length count", name) => objects::unknown(),
            Object::Table(entries) => {
                match entries.iter().find(|(key, _)| key == name || name == "key" && key == "name") {
                    Some((_, value)) => value.clone(),
                    None if name == "keys" => objects::unknown(),
                    None => obscured(std::slice::from_ref(object)),
                }
            }
            Object::File(file) => self.file_property(file, name),
            Object::Text(text) if listed("keys name", name) => one(names_in(text)),
            Object::Text(text) if name == "content" => one(text.clone()),
            Object::Text(text) if !listed(DESCRIPTIONS, name) => one(Value::unknown_from(text.sources.clone())),
            _ => objects::unknown(),
        }
    }

    fn file_property(&self, file: &Value, name: &str) -> Objects {
        let is_here = || file.pick.as_ref().is_some_and(|pick| pick.root == self.analysis.folder());
        match (name, file.known()) {
            _ if listed(SAME_FILE, name) => vec![Object::File(file.clone())],
            ("name", Some(known)) => one(path::name(known)),
            ("name", None) if is_here() => one(file.derive(HOLE)),
            ("extension", Some(known)) => one(format!(".{}", path::extension(known))),
            ("parent" | "directory" | "directoryname" | "psparentpath" | "psscriptroot", Some(_)) => {
                vec![Object::File(path::parent(&self.analysis.entry(file).named).into())]
            }
            _ => objects::unknown(),
        }
    }

    pub(super) fn call_method(&mut self, subject: Objects, name: &str, arguments: &[Objects]) -> Objects {
        let given = |index| arguments.get(index).map_or(&[][..], Vec::as_slice);
        let text = |index| joined(given(index), " ");
        let each = |change: &dyn Fn(&Value) -> Value| texts(&subject).iter().map(change).map(Object::Text).collect();
        match (name, subject.as_slice()) {
            ("foreach", _) => self.for_each(subject, given(0)),
            ("where", _) => self.keep(subject, given(0)),
            ("invoke", [Object::Script(closure)]) => self.invoke(closure, Vec::new()),
            ("tostring" | "getenumerator" | "toarray", _) => subject,
            ("getstring", _) => given(0).to_vec(),
            ("shouldprocess", _) => objects::unknown(),
            ("delete", _) => {
                let files = subject.iter().filter(|it| matches!(it, Object::File(_))).map(Object::text);
                let is_deep = truth(given(0)) != Some(false);
                files.for_each(|it| {
                    self.analysis.delete(&windows::file(self.analysis, &it), is_deep, Means::PowerShell)
                });
                Vec::new()
            }
            (_, [Object::File(_)]) if listed(LISTINGS, name) => {
                self.call_static("directory", name, &[&[subject], arguments].concat())
            }
            ("deletefolder" | "deletefile", _) => {
                self.call_static("file", "delete", &[given(0).to_vec(), from_truth(Some(name == "deletefolder"))])
            }
            ("downloadstring" | "downloaddata" | "openread" | "getstringasync", _) => self.download(&text(0), None),
            ("downloadfile", _) => self.download(&text(0), Some(text(1))),
            ("uploadfile" | "uploadstring" | "uploaddata", _) => {
                let mut sent = arguments.last().cloned().unwrap_or_default();
                if name == "uploadfile" {
                    sent = texts(&sent).into_iter().map(Object::File).collect();
                }
                self.upload(&sent);
                self.download(&text(0), None)
            }
            ("trim" | "trimend" | "trimstart", _) => each(&|it| it.derive(it.sketch().trim())),
            ("tolower" | "tolowerinvariant", _) => each(&|it| it.derive(it.sketch().to_lowercase())),
            ("replace", _) => each(&|it| self.replace(it, text(0).sketch(), &text(1))),
            ("split", _) => texts(&subject).iter().flat_map(|it| split(it, &text(0))).collect(),
            ("indexof", _) if text(0) == *"=" => one(END_OF_NAME),
            ("substring", _) if text(0) == *"0" && text(1).sketch() == END_OF_NAME => each(&names_in),
            _ if listed(DESCRIPTIONS, name) => objects::unknown(),
            _ => obscured(&[subject, arguments.concat()].concat()),
        }
    }

    pub(super) fn call_static(&mut self, class: &str, name: &str, arguments: &[Objects]) -> Objects {
        let given = |index| arguments.get(index).map_or(&[][..], Vec::as_slice);
        let text = |index| joined(given(index), " ");
        let file = windows::file(self.analysis, &text(0));
        match (class.rsplit('.').next().unwrap_or(class), name) {
            ("directory" | "file", "delete") | ("filesystem", "deletedirectory" | "deletefile") => {
                let is_recycled = self.analysis.site.text().to_lowercase().contains("sendtorecyclebin");
                let is_deep = truth(given(1)) != Some(false) && name != "deletefile";
                if !is_recycled {
                    windows::delete(self.analysis, &file, is_deep, Means::PowerShell);
                }
            }
            ("directory" | "file", "copy" | "move") => {
                windows::copy(self.analysis, &[file], Some(&text(1)), name == "move")
            }
            ("directory" | "file", "exists") => return from_truth(windows::exists(self.analysis, &file)),
            ("directory", _) if listed(LISTINGS, name) => {
                let kind = Filter::Kind(if name.ends_with("directories") { Kind::Folder } else { Kind::File });
                let wildcard = windows::named(if given(1).is_empty() { "*".into() } else { text(1) }.sketch());
                let tests = [wildcard].into_iter().chain((!name.ends_with("entries")).then_some(kind));
                let is_deep = self.analysis.site.text().to_lowercase().contains("alldirectories");
                let files = windows::members(self.analysis, &file, Filter::And(tests.collect()), is_deep);
                return vec![Object::File(files)];
            }
            ("directory", "createdirectory") => self.analysis.make_folder(&file),
            ("directory", "getcurrentdirectory") => return self.variable("pwd"),
            ("directoryinfo" | "fileinfo", "new") => return vec![Object::File(file)],
            ("file" | "streamreader", _) if name.starts_with("read") || listed("opentext openread new", name) => {
                return one(self.analysis.read_text(&file));
            }
            ("file", _) if name.starts_with("writeall") || name.starts_with("appendall") => {
                let mode = if name.starts_with('w') { WriteMode::Replace } else { WriteMode::Append };
                self.analysis.write(&file, mode, objects::stream(given(1)));
            }
            ("path", "combine" | "join") => return one(joined(&arguments.concat(), "/")),
            ("path", "getfullpath") => return one(self.analysis.entry(&file).named),
            ("path", "getdirectoryname") => return self.file_property(&file, "parent"),
            ("path", "gettemppath") => return one(format!("{}/", joined(&self.variable("env:temp"), "").sketch())),
            ("path", "gettempfilename") => return self.temporary_file(),
            ("environment", "getfolderpath") => {
                let wanted = text(0).sketch().to_lowercase();
                let folder = SPECIAL_FOLDERS.iter().find(|(names, _)| listed(names, &wanted));
                return one(self.analysis.tilde(&folder.map_or("\0", |(_, folder)| folder).into()));
            }
            ("environment", "getenvironmentvariable") => return self.variable(&format!("env:{}", text(0).sketch())),
            ("environment", "getenvironmentvariables") => return self.environment("*"),
            ("environment", "setenvironmentvariable") => {
                windows::set_variable(self.analysis, text(0).sketch(), text(1))
            }
            ("string", "isnullorempty" | "isnullorwhitespace") => return from_truth(truth(given(0)).map(|it| !it)),
            ("convert", "frombase64string") => return one(super::decoded(&text(0))),
            ("console", "write" | "writeline") => self.analysis.print(Stream::line(text(0))),
            // A block that is made from text is made to be run.
            ("scriptblock", "create") => self.evaluate(&joined(given(0), "\n"), None, Vec::new()),
            ("process", "start") => return self.native(&[vec![text(0)], cmd::words(&text(1))].concat(), None),
            _ => return obscured(&arguments.concat()),
        }
        Vec::new()
    }
}
