//! The AWS SDKs, whose operations are the subcommands of `aws`.

use super::{Arguments, Machine, Object, processes};

/// `DeleteDBInstance` and `delete_db_instance` as `delete-db-instance`.
fn dashed(name: &str) -> String {
    let (letters, mut dashed): (Vec<_>, _) = (name.chars().collect(), String::new());
    for (at, letter) in letters.iter().enumerate() {
        let is_lower = |at: usize| letters.get(at).is_some_and(|letter| letter.is_lowercase());
        if at > 0 && letter.is_uppercase() && (is_lower(at - 1) || is_lower(at + 1)) {
            dashed.push('-');
        }
        dashed.push(if *letter == '_' { '-' } else { letter.to_ascii_lowercase() });
    }
    dashed
}

/// A call into boto3 or a package of `@aws-sdk`. The name of a client has `.client-SERVICE` in it.
pub fn call(machine: &mut Machine, owner: &str, member: &str, arguments: &Arguments) -> Option<Object> {
    match member {
        "client" => {
            return Some(Object::Library(format!("boto3.client-{}", arguments.get(0, "service_name").known()?).into()));
        }
        // A command was judged when it was made, and stands for its answer.
        "send" => return Some(arguments.at(0).clone()),
        _ if member.starts_with(char::is_uppercase) && !member.ends_with("Command") => return None,
        _ if member.contains("upload") || member == "put_object" || machine.services.are_imitated => return None,
        _ => {}
    }
    let service = owner.split_once(".client-")?.1.split('.').next()?;
    let service = if service == "s3" { "s3api" } else { service };
    let settings = machine.pairs(arguments.at(0)).into_iter().map(|(name, value)| (name.sketch().into(), value));
    let flags = settings.chain(arguments.named.clone()).filter(|(_, value)| matches!(value, Object::Test(_)));
    let flags = flags.filter(|(_, value)| machine.is_true(value) == Some(true));
    let flags: Vec<_> = flags.map(|(name, _)| format!("--{}", dashed(&name)).as_str().into()).collect();
    let operation = dashed(member.trim_end_matches("Command"));
    let answer = processes::run_as(machine, &format!("aws {service} {operation}"), &flags);
    Some(machine.derived([&answer]))
}
