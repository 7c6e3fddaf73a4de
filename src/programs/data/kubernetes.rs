//! Deleting the Kubernetes objects that hold data. Pods and workloads come back from their manifests.

use crate::analysis::{Analysis, Port};
use crate::programs::{Call, Table, read_operands, without_separator};
use crate::rules::data::KUBERNETES;
use crate::text::listed;
use crate::value::{HOLE, Stream, Value};
use crate::world::Kind;
use crate::{path, yaml};

pub const PROGRAMS: Table = &[
    ("kubectl oc kubecolor microk8s.kubectl", delete),
    ("kubectl oc kustomize", build),
    ("microk8s k3s k0s minikube", |analysis, call| {
        if let Some(rest) = call.arguments.strip_prefix(&["kubectl".into()]) {
            analysis.run_as("kubectl", without_separator(rest));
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
    // These names or manifests may be fed to a delete.
    if let Some(kind) = options.find("get|create -o|--output=name|yaml|json").map(|start| options.word(start))
        && holds_data(kind)
    {
        let is_name = options.find("-o|--output=name").is_some();
        return analysis.print(Stream::line(
            if is_name { format!("{kind}/{HOLE}") } else { format!("kind: {kind}\n{HOLE}") }.into(),
        ));
    }
    let Some(start) = options.find("delete, replace --force").filter(|_| !options.only_shows()) else { return };
    // Either the first operand that is no option's value lists kinds, or each is `kind/name`.
    let operands = options.after(start).iter().map(Value::sketch).enumerate();
    let kinds = operands.filter_map(|(at, word)| {
        word.split_once('/')
            .map(|(kind, _)| kind)
            .or((at == 0 || at == 1 && options.may_be_value(start)).then_some(word))
    });
    let mut kinds: Vec<_> = kinds.flat_map(|kinds| kinds.split(',')).map(String::from).collect();
    let files = options.values("-f --filename").map(|given| (given, options.has("-R --recursive")));
    for (given, is_deep) in files.chain(options.values("-k --kustomize").map(|given| (given, false))) {
        let text = manifests(analysis, given, is_deep);
        let declared = text.lines().filter_map(|line| line.strip_prefix("kind:")?.split_whitespace().next());
        kinds.extend(declared.map(|kind| kind.trim_matches(['"', '\'']).into()));
    }
    kinds.iter().find(|kind| holds_data(kind)).into_iter().for_each(|kind| analysis.breach(KUBERNETES, kind));
}

fn holds_data(kind: &str) -> bool {
    let kind = kind.split('.').next().unwrap_or_default().to_lowercase();
    listed(HOLD_DATA, &kind) || kind.strip_suffix('s').is_some_and(|singular| listed(HOLD_DATA, singular))
}

/// The text of a file, of the resources that a folder's kustomization lists, or else of the manifests in it.
fn manifests(analysis: &mut Analysis, given: &Value, is_deep: bool) -> String {
    let (mut text, mut waiting) = (String::new(), vec![given.clone()]);
    for _ in 0..MAX_MANIFESTS {
        let Some(next) = waiting.pop() else { break };
        let folder = analysis.file(&next);
        if analysis.kind(&folder) != Some(Kind::Folder) {
            let content = read_operands(analysis, &[next]);
            text.extend([analysis.text(&content).sketch(), "\n"]);
            continue;
        }
        let inside = |name: &str| Value::from(path::join(&folder.path, name));
        let listed_resources = yaml::parse(analysis.read_text(&inside("kustomization.yaml")).sketch()).get("resources");
        if listed_resources.entries.is_empty() {
            let is_read = |(name, kind): &(String, Kind)| {
                listed("yaml yml", path::extension(name)) || is_deep && *kind == Kind::Folder
            };
            waiting.extend(
                analysis.entries(&folder.path).filter(is_read).take(MAX_MANIFESTS).map(|(name, _)| inside(&name)),
            );
        }
        waiting.extend(listed_resources.items().map(|name| inside(&name.text)));
    }
    text
}

/// `kustomize build` and `kubectl kustomize`, whose output may be fed to a delete.
fn build(analysis: &mut Analysis, call: &Call) {
    let options = call.options("");
    if options.find("build|kustomize").is_some() && !matches!(analysis.port(1), Port::Model) {
        let text = manifests(analysis, options.operands.get(1).unwrap_or(&".".into()), false);
        analysis.print(Value::from(format!("{text}{HOLE}")));
    }
}
