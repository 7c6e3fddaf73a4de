//! What holds for any bytes given to the parser or the hook. The fuzz targets and the tests share this file.

use catchnet::analysis::MAX_DEPTH;
use catchnet::host::{Payload, Reply};
use catchnet::world::World;
use catchnet::{hook, shell};

/// Parsing never fails, and every command lies within the text.
pub fn check_parser(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    let script = shell::parse(&text, MAX_DEPTH);
    for command in script.list.iter().flat_map(|item| item.pipelines()).flat_map(|pipeline| &pipeline.commands) {
        assert!(text.get(command.range.clone()).is_some(), "{:?} is not a part of the text", command.range);
    }
}

/// The bytes are tried as a payload, or else as a command. Panics are not caught here, as they are in the binary.
pub fn check_hook(data: &[u8], world: &World) {
    let is_payload = data.starts_with(b"{\"");
    let call = serde_json::json!({ "tool_name": "exec", "tool_input": { "command": String::from_utf8_lossy(data) }, "session_id": "catchnet-doctor" });
    let reply = hook::answer(&if is_payload { data.to_vec() } else { call.to_string().into_bytes() }, world);
    assert!(!is_payload || Payload::parse(data).is_ok() || reply != Reply::Silent, "a malformed payload passed");
    if let Reply::Block { rule, reason } = &reply {
        let sent: serde_json::Value = serde_json::from_str(&reply.to_json()).unwrap();
        assert_eq!(sent, serde_json::json!({ "decision": "block", "reason": reason }));
        assert!(reason.contains(rule) && reason.len() < 8192, "{reason:?}");
        assert!(!reason.contains(|character: char| character.is_control() && character != '\n'), "{reason:?}");
        assert!(!reason.contains("fixture-value") || String::from_utf8_lossy(data).contains("value"), "{reason:?}");
    }
}
