//! The table of cmdlets, and those that run code, use the network or stand for another tool.

use super::arguments::{Argument, Bound};
use super::ast::StageKind;
use super::objects::{self, Object, Objects, joined, obscured, texts};
use super::{Session, Shell, items, pipelines};
use crate::analysis::REMOTE_HOME;
use crate::effect::Sink;
use crate::languages::{cmd, windows};
use crate::rules::Rule;
use crate::rules::files::{DISK_ERASE, MKFS};
use crate::text::listed;
use crate::value::{HOLE, Value};

type Model = fn(&mut Shell, &Bound) -> Objects;

/// Each cmdlet's names, its positional parameters, and its model.
const CMDLETS: &[(&str, &str, Model)] = &[
    ("remove-item ri rm rmdir rd del erase", "path", items::remove),
    ("get-childitem gci ls dir", "path filter", items::children),
    ("get-item gi resolve-path rvpa convert-path cvpa", "path", items::get),
    ("get-content gc cat type import-csv ipcsv import-clixml format-hex fhx", "path", items::read),
    ("set-content sc add-content ac clear-content clc set-item si", "path value", items::write),
    ("out-file tee-object tee export-csv epcsv export-clixml", "filepath", items::write),
    ("new-item ni mkdir md", "path name itemtype", items::create),
    ("copy-item cpi cp copy move-item mi mv move", "path destination", items::transfer),
    ("rename-item rni ren", "path newname", items::transfer),
    ("set-location sl cd chdir push-location pushd pop-location popd", "path", items::change_folder),
    ("get-location gl pwd", "", |shell, _| shell.variable("pwd")),
    ("test-path", "path", items::exists),
    ("join-path", "path childpath", items::join_path),
    ("split-path", "path", items::split_path),
    ("new-temporaryfile", "", |shell, _| shell.temporary_file()),
    ("foreach-object foreach %", "process", pipelines::for_each_object),
    ("where-object where ?", pipelines::WHERE, pipelines::where_object),
    ("select-object select format-table ft format-list fl format-wide fw", "property", pipelines::select),
    ("select-string sls", "pattern path", pipelines::select_string),
    ("sort-object sort get-unique gu out-string oss more", "property", |_, bound| bound.or_input("inputobject").to_vec()),
    ("write-output write echo", "inputobject", |_, bound| [bound.or_input("inputobject"), &bound.rest].concat()),
    ("convertto-json convertfrom-json convertfrom-stringdata convertto-csv convertfrom-csv compare-object compare diff
        group-object group join-string", "inputobject", |_, bound| obscured(&everything(bound))),
    ("write-host out-host oh out-default write-warning write-error write-information write-verbose
        write-debug", "object", |shell, bound| {
        shell.analysis.print(objects::stream(&everything(bound)));
        Vec::new()
    }),
    ("get-command gcm", "name", |_, bound| {
        let locate = |name: Value| match find(&name.sketch().to_lowercase()) {
            Some(_) => Object::Text(name),
            None => Object::File(name.derive(format!("{HOLE}/bin/{}", name.sketch()))),
        };
        texts(bound.get("name")).into_iter().map(locate).collect()
    }),
    ("new-object", "typename argumentlist", |shell, bound| {
        let class = bound.text("typename").unwrap_or_default().sketch().to_lowercase();
        shell.call_static(&class, "new", &[[bound.get("argumentlist"), bound.get("property")].concat()])
    }),
    ("set-strictmode", "", |shell, bound| {
        shell.analysis.shell.settings.refuses_unset = !bound.has("off");
        Vec::new()
    }),
    ("set-clipboard scb", "value", |shell, bound| shell.native(&["clip".into()], Some(everything(bound)))),
    ("out-null", "", |_, _| Vec::new()),
    ("set-variable sv new-variable nv", "name value", |shell, bound| define(shell, bound, "")),
    ("set-alias sal new-alias nal", "name value", |shell, bound| define(shell, bound, "function:")),
    ("invoke-expression iex", "command", |shell, bound| {
        shell.capture(|shell| shell.evaluate(&joined(bound.or_input("command"), "\n"), None, Vec::new()))
    }),
    ("invoke-command icm start-job sajb start-threadjob measure-command", "scriptblock", invoke_command),
    ("import-module ipmo", "name", |shell, bound| {
        let module = bound.text("name").filter(|name| name.sketch().ends_with(".psm1"));
        module.iter().for_each(|file| shell.source(&windows::file(shell.analysis, file), Vec::new()));
        Vec::new()
    }),
    ("start-process saps start", "filepath argumentlist", start_process),
    ("invoke-webrequest iwr invoke-restmethod irm curl wget", "uri", |shell, bound| {
        let file = bound.text("infile").map(Object::File);
        shell.upload(&[bound.or_input("body"), bound.get("form"), file.as_slice()].concat());
        shell.download(&bound.text("uri").unwrap_or_default(), bound.text("outfile"))
    }),
    ("send-mailmessage", "", |shell, bound| {
        let files = texts(bound.get("attachments")).into_iter().map(Object::File);
        shell.upload(&files.chain(bound.get("body").iter().cloned()).collect::<Vec<_>>());
        Vec::new()
    }),
    ("compress-archive", "path destinationpath", |shell, bound| {
        let archive = bound.text("destinationpath").unwrap_or_else(Value::unknown);
        let argv = [vec!["zip".into(), "-r".into(), archive], shell.paths(bound, "path")].concat();
        shell.native(&argv, None)
    }),
    ("format-volume", "driveletter", |shell, bound| erase(shell, bound, MKFS)),
    ("clear-disk remove-partition remove-virtualdisk remove-storagepool", "number", |shell, bound| erase(shell, bound, DISK_ERASE)),
    ("invoke-sqlcmd", "query", |shell, bound| {
        let given = [("-Q", "query"), ("-i", "inputfile")].map(|(option, name)| Some([option.into(), bound.text(name)?]));
        shell.native(&["sqlcmd".into()].into_iter().chain(given.into_iter().flatten().flatten()).collect::<Vec<_>>(), None)
    }),
];

/// Cmdlets that do what a command-line tool does.
const EQUIVALENTS: &[(&str, &str)] = &[
    ("remove-azresourcegroup", "az group delete --name"),
    ("remove-azstorageaccount", "az storage account delete --name"),
    ("remove-azsqldatabase", "az sql db delete --name"),
    ("remove-azsqlserver", "az sql server delete --name"),
    ("remove-azkeyvault", "az keyvault delete --name"),
    ("remove-azvm", "az vm delete --name"),
    ("remove-azstoragecontainer", "az storage container delete --name"),
    ("get-azaccesstoken", "az account get-access-token --resource"),
    ("get-azstorageaccountkey", "az storage account keys list --account-name"),
    ("get-secsecretvalue", "aws secretsmanager get-secret-value --secret-id"),
    ("remove-ec2instance", "aws ec2 terminate-instances --instance-ids"),
    ("remove-s3bucket", "aws s3 rb --force"),
    ("remove-rdsdbinstance", "aws rds delete-db-instance --db-instance-identifier"),
    ("remove-ddbtable", "aws dynamodb delete-table --table-name"),
];

const VERBS: &str = "Add Clear Compare Compress Convert ConvertFrom ConvertTo Copy Expand Export ForEach Format Get Import
    Install Invoke Join Measure Move New Out Pop Push Read Remove Rename Resolve Restart Select Set Sort Split Start Stop
    Test Wait Where Write";

pub fn find(name: &str) -> Option<(&'static str, Model)> {
    let own =
        CMDLETS.iter().find(|(names, ..)| listed(names, name)).map(|(_, positional, model)| (*positional, *model));
    own.or_else(|| EQUIVALENTS.iter().any(|(cmdlet, _)| *cmdlet == name).then_some(("name", equivalent)))
}

/// Whether a word is a cmdlet's full name, rather than that of a program such as `add-apt-repository`.
#[inline(never)]
pub fn is_cmdlet(word: &str) -> bool {
    let Some((verb, noun)) = word.split_once('-') else { return false };
    let is_verb = || VERBS.split_whitespace().any(|known| known.eq_ignore_ascii_case(verb));
    noun.starts_with(char::is_uppercase) && listed(VERBS, verb) || is_verb() && find(&word.to_lowercase()).is_some()
}

/// Whether a word is a cmdlet that changes no file, or none that its model does not name.
pub fn is_accounted_for(word: &str) -> bool {
    word.split_once('-').is_some_and(|(verb, noun)| {
        listed("Get Test Write Out Select Where ForEach Sort Format Measure", verb) || noun == "Sleep"
    })
}

/// Whether `-WhatIf` stops a cmdlet.
pub fn changes_things(name: &str) -> bool {
    let verb = name.split('-').next().unwrap_or(name);
    listed("remove ri rm rmdir rd del erase clear clc copy cpi cp move mi mv rename rni ren new ni add ac", verb)
        || listed("set-content sc out-file format-volume compress-archive", name)
}

/// Every value that a command is given.
fn everything(bound: &Bound) -> Objects {
    let named = bound.names().flat_map(|(_, values)| values);
    named.chain(&bound.rest).chain(bound.input.iter().flatten()).cloned().collect()
}

fn define(shell: &mut Shell, bound: &Bound, prefix: &str) -> Objects {
    let name = bound.text("name").unwrap_or_default().sketch().to_lowercase();
    shell.set(&format!("{prefix}{name}"), bound.or_input("value").to_vec());
    Vec::new()
}

fn invoke_command(shell: &mut Shell, bound: &Bound) -> Objects {
    let given = everything(bound);
    let Some(Object::Script(closure)) = given.iter().find(|it| matches!(it, Object::Script(_))) else {
        return Vec::new();
    };
    let arguments = bound.get("argumentlist").iter().map(|value| Argument::Value(vec![value.clone()])).collect();
    if !bound.has("computername cn session hostname vmname") && bound.rest.is_empty() {
        return shell.call(closure, arguments, None, StageKind::Command);
    }
    let mut output = Vec::new();
    let session = &mut Session { variables: shell.session.variables.clone(), ..Session::default() };
    shell
        .analysis
        .elsewhere(REMOTE_HOME, Vec::new(), |analysis| output = Shell { analysis, session }.invoke(closure, arguments));
    output
}

fn start_process(shell: &mut Shell, bound: &Bound) -> Objects {
    let Some(program) = bound.text("filepath") else { return Vec::new() };
    let argv = [vec![program], cmd::words(&bound.text("argumentlist").unwrap_or_default())].concat();
    shell.analysis.scoped(|analysis| {
        bound.text("workingdirectory").iter().for_each(|folder| windows::change_folder(analysis, folder, true));
        windows::run(analysis, &argv);
    });
    Vec::new()
}

fn erase(shell: &mut Shell, bound: &Bound, rule: &'static Rule) -> Objects {
    let disk = ["driveletter", "number", "disknumber"].into_iter().find_map(|name| bound.text(name));
    shell.analysis.breach(rule, disk.unwrap_or_else(Value::unknown).sketch());
    Vec::new()
}

fn equivalent(shell: &mut Shell, bound: &Bound) -> Objects {
    let words = EQUIVALENTS.iter().filter(|(cmdlet, _)| *cmdlet == bound.command).flat_map(|(_, line)| line.split(' '));
    let name = bound.text("name").unwrap_or_else(Value::unknown);
    shell.native(&words.map(Value::from).chain([name]).collect::<Vec<_>>(), None)
}

impl Shell<'_, '_> {
    pub(super) fn download(&mut self, address: &Value, file: Option<Value>) -> Objects {
        let mut argv = vec!["curl".into(), "--url".into(), address.clone()];
        argv.extend(file.into_iter().flat_map(|file| ["-o".into(), file]));
        self.native(&argv, None)
    }

    /// Sends text, and the content of files, over the network.
    pub(super) fn upload(&mut self, sent: &[Object]) {
        for object in sent {
            match object {
                Object::Table(fields) => fields.iter().for_each(|(_, values)| self.upload(values)),
                Object::File(file) => {
                    let content = self.analysis.read(&windows::file(self.analysis, file));
                    self.analysis.reveal(&content.sources, &Sink::Network)
                }
                other => self.analysis.reveal(&other.text().sources, &Sink::Network),
            }
        }
    }
}
