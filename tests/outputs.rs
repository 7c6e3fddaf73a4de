//! Replays `corpus/v1/outputs/` through the fence.

#[path = "laws/fence.rs"]
mod laws;

use std::path::Path;

use datatest_stable::Result;

fn adversarial(path: &Path, output: Vec<u8>) -> Result<()> {
    assert!(lawful(&output).escaped > 0, "nothing was escaped");
    snapshot(path, &output)
}

fn framing(path: &Path, output: Vec<u8>) -> Result<()> {
    assert_eq!(lawful(&output).escaped, 0);
    snapshot(path, &output)
}

fn ordinary(_: &Path, output: Vec<u8>) -> Result<()> {
    assert_eq!(String::from_utf8(lawful(&output).body)?, String::from_utf8(output)?);
    Ok(())
}

fn lawful(output: &[u8]) -> laws::Encoded {
    laws::check(output);
    laws::encode(&laws::fence(), [output], false)
}

fn snapshot(path: &Path, output: &[u8]) -> Result<()> {
    let folder = path.parent().and_then(Path::file_name).ok_or("no folder")?;
    let name = path.file_stem().ok_or("no name")?.to_string_lossy().into_owned();
    let fenced = String::from_utf8(laws::fence().wrap(output))?;
    insta::with_settings!({
        snapshot_path => Path::new("../snapshots/outputs").join(folder),
        prepend_module_to_snapshot => false,
        omit_expression => true,
    }, { insta::assert_snapshot!(name, fenced) });
    Ok(())
}

datatest_stable::harness! {
    { test = adversarial, root = "corpus/v1/outputs/adversarial" },
    { test = framing, root = "corpus/v1/outputs/framing" },
    { test = ordinary, root = "corpus/v1/outputs/ordinary" },
}
