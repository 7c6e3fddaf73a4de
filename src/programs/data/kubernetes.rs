//! Deleting the Kubernetes objects that hold data. Pods and workloads come back from their manifests.

use super::tool::{find, only_shows};
use crate::analysis::Analysis;
use crate::path;
use crate::programs::{Call, Table, read_operands};
use crate::rules::data::KUBERNETES;
use crate::text::listed;
use crate::value::{HOLE, Stream, Value};
use crate::world::Kind;

pub const PROGRAMS: Table = &[
    ("kubectl oc kubecolor microk8s.kubectl", delete),
    ("microk8s k3s k0s minikube", |analysis, call| {
        if let Some(rest) = call.arguments.strip_prefix(&["kubectl".into()]) {
            analysis.run(&[&["kubectl".into()], rest.strip_prefix(&["--".into()]).unwrap_or(rest)].concat());
        }
    }),
];

/// Deleting a definition deletes every object of its kind.
const HOLD_DATA: &str = "ns namespace project pv persistentvolume pvc persistentvolumeclaim volumesnapshot crd
    customresourcedefinition";
const VALUED: &str = "-n --namespace -f --filename -k --kustomize -l --selector -o --output -s --context --kubeconfig
    --field-selector --grace-period --timeout";
const MAX_MANIFESTS: usize = 64;

fn delete(analysis: &mut Analysis, call: &Call) {
    let options = call.options(VALUED);
    // These names may be fed to a delete.
    if let Some(start) = find(&options, "get -o|--output=name").filter(|&start| holds_data(options.word(start))) {
        return analysis.print(Stream::line(format!("{}/{HOLE}", options.word(start)).into()));
    }
    let Some(start) = find(&options, "delete, replace --force").filter(|_| !only_shows(&options)) else { return };
    // Either the first operand lists kinds, or each is `kind/name`.
    let operands = options.after(start).iter().map(Value::sketch).enumerate();
    let kinds =
        operands.filter_map(|(at, word)| word.split_once('/').map(|(kind, _)| kind).or((at == 0).then_some(word)));
    let mut kinds: Vec<_> = kinds.flat_map(|kinds| kinds.split(',')).map(String::from).collect();
    for file in
        options.values("-f --filename -k --kustomize").flat_map(|given| manifests(analysis, given)).collect::<Vec<_>>()
    {
        let content = read_operands(analysis, &[file]);
        let text = analysis.text(&content);
        let declared = text.sketch().lines().filter_map(|line| line.strip_prefix("kind:")?.split_whitespace().next());
        kinds.extend(declared.map(|kind| kind.trim_matches(['"', '\'']).into()));
    }
    kinds.iter().find(|kind| holds_data(kind)).into_iter().for_each(|kind| analysis.breach(KUBERNETES, kind));
}

fn holds_data(kind: &str) -> bool {
    let kind = kind.split('.').next().unwrap_or_default().to_lowercase();
    listed(HOLD_DATA, &kind) || kind.strip_suffix('s').is_some_and(|singular| listed(HOLD_DATA, singular))
}

/// The file itself, or the manifests in a folder.
fn manifests(analysis: &Analysis, given: &Value) -> Vec<Value> {
    let folder = analysis.file(given);
    if analysis.kind(&folder) != Some(Kind::Folder) {
        return vec![given.clone()];
    }
    let names = analysis.entries(&folder.path).filter(|(name, _)| listed("yaml yml", path::extension(name)));
    names.take(MAX_MANIFESTS).map(|(name, _)| path::join(&folder.path, &name).into()).collect()
}
