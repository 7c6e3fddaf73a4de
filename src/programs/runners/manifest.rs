//! `package.json`, `deno.json`, `composer.json`, `turbo.json` and Nx's `project.json`.

use std::collections::BTreeMap;
use std::rc::Rc;

use jsonc_parser::ast::Value as Json;
use jsonc_parser::common::Ranged;

use super::Excerpt;
use crate::analysis::Analysis;
use crate::effect::Code;
use crate::{jsonc, path};

pub struct Manifest {
    pub folder: String,
    pub name: String,
    /// Patterns for the folders of its member packages.
    pub workspaces: Vec<String>,
    pub scripts: BTreeMap<String, Script>,
}

pub struct Script {
    pub commands: Vec<(String, Excerpt)>,
    /// The scripts that run first.
    pub dependencies: Vec<String>,
}

impl Manifest {
    /// The `package.json` in exactly this folder.
    pub fn package(analysis: &Analysis, folder: &str) -> Option<Self> {
        Self::parse(folder.into(), &super::load(analysis, &path::join(folder, "package.json"))?)
    }

    pub fn nearest(analysis: &Analysis, folder: &str, names: &str) -> Option<Self> {
        let (folder, file) = super::load_nearest(analysis, folder, names)?;
        Self::parse(folder, &file)
    }

    /// A file that does not parse runs nothing.
    pub fn parse(folder: String, file: &Rc<Code>) -> Option<Self> {
        let root = jsonc::parse(&file.text).ok()??;
        let texts = |value| strings(value).map(|(text, _)| text.to_owned()).collect();
        let scripts = ["scripts", "tasks", "pipeline", "targets"]
            .iter()
            .find_map(|name| field(&root, name))
            .and_then(Json::as_object);
        let scripts = scripts.into_iter().flat_map(|scripts| &scripts.properties).map(|script| {
            let settings =
                field(&script.value, "options").filter(|it| field(it, "command").or(field(it, "commands")).is_some());
            let settings = settings.unwrap_or(&script.value);
            let commands = strings(field(settings, "command").or(field(settings, "commands")).or(Some(settings)));
            let excerpt = |value: &Json| Excerpt { file: file.clone(), range: value.start()..value.end() };
            let commands = commands.map(|(text, value)| (text.into(), excerpt(value))).collect();
            let dependencies = texts(field(&script.value, "dependencies").or(field(&script.value, "dependsOn")));
            (script.name.as_str().into(), Script { commands, dependencies })
        });
        let workspaces = field(&root, "workspaces").or(field(&root, "workspace"));
        Some(Self {
            folder,
            name: strings(field(&root, "name")).map(|(name, _)| name).collect(),
            workspaces: texts(workspaces.and_then(|listed| field(listed, "packages")).or(workspaces)),
            scripts: scripts.collect(),
        })
    }
}

fn field<'j>(object: &'j Json<'j>, name: &str) -> Option<&'j Json<'j>> {
    let properties = &object.as_object()?.properties;
    properties.iter().rfind(|property| property.name.as_str() == name).map(|property| &property.value)
}

/// A string, or those of an array.
fn strings<'j>(value: Option<&'j Json<'j>>) -> impl Iterator<Item = (&'j str, &'j Json<'j>)> {
    let values = value.and_then(Json::as_array).map_or(value.map_or(&[][..], std::slice::from_ref), |it| &it.elements);
    values.iter().filter_map(|value| Some((&*value.as_string_lit()?.value, value)))
}
