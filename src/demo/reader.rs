//! The demo's second reader, who is a script. It knows the true passages, where a real one would read
//! the source.

use std::path::Path;

use serde_json::{Value as Json, json};

use super::example::{read, write};
use crate::diagnostic::finding::Outcome;
use crate::io::json_file;

/// Words of the review, and what a careless analyst makes of them.
pub const MISTAKE: (&str, &str) = ("up to three lessons", "up to five lessons");

/// Answers the packet in `folder`. Returns false if that is empty. `real` are the IDs of the passages.
pub fn answer(folder: &Path, real: &[String]) -> Outcome<bool> {
    let packet = read(&folder.join("packet.json"))?;
    let packet: Json = json_file::parse(packet.as_bytes(), "packet.json")?;

    let passages = packet["passages"].as_array().into_iter().flatten();
    let verdicts = Vec::from_iter(passages.map(|asked| verdict(asked, real)));
    write(&folder.join("verdicts.json"), &json!(verdicts).to_string())?;
    Ok(!verdicts.is_empty())
}

fn verdict(asked: &Json, real: &[String]) -> Json {
    let id = &asked["id"];
    let (_, mistake) = MISTAKE;

    if asked["text"]
        .as_str()
        .is_some_and(|it| it.contains(mistake))
    {
        let at = ["almanac/lessons.py:7"];
        json!({"passage": id, "verdict": "wrong", "words": mistake, "at": at, "reason": "RECALLED is 3."})
    } else if real.iter().any(|real| id == real) {
        let at = ["almanac/agent.py", "almanac/lessons.py"];
        json!({"passage": id, "verdict": "supported", "at": at})
    } else {
        json!({"passage": id, "verdict": "unshown", "reason": "The cited lines say otherwise."})
    }
}
