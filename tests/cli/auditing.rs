//! Stand-ins for a second reader. The library's own tests use them too.

use serde_json::{Value as Json, json};

use super::support::{Kb, Output, Run, commit, edit, put, swap};

/// False, since the line only appends.
pub const LIE: &str = "Every note is erased after each turn (`src/agent.py:2`).";

impl Kb {
    /// A sealing base with a written run, whose result has six true claims and then `more`.
    pub fn with_limits(more: &str) -> Run {
        let kb = Self::new();
        let limit = |n: u32| format!("max_notes_{} = {n}0\n", char::from(b'a' + n as u8));
        kb.add_to_source("src/limits.py", (1..=6).map(limit).collect::<String>());
        put(kb.path("aas.yaml"), "seal: git\n");
        commit(&kb.root);

        let claim = |n: u32| {
            let sentence = swap(&limit(n), " =", "` is").replace('\n', "");
            format!("The limit `{sentence}, as set (`src/limits.py:{n}`).\n\n")
        };
        let claims = (1..=6).map(claim).collect::<String>() + more;
        kb.start()
            .written_with("result", |draft| swap(draft, "SLOT", &claims))
    }
}

/// Agrees to anything.
pub fn stamp(asked: &Json) -> Json {
    json!({"passage": asked["id"], "verdict": "supported", "at": ["src/agent.py:3"], "reason": "Fine."})
}

pub fn wrong(asked: &Json) -> Json {
    let words = "erased after each turn";
    json!({"passage": asked["id"], "verdict": "wrong", "words": words, "at": "src/agent.py:2", "reason": "It appends."})
}

impl Run {
    pub fn packet(&self, by: &str, more: &[&str]) -> Vec<Json> {
        let output = self.aas("audit next", &[&["--by", by, "--json"], more].concat());
        output.ok().json()["passages"].as_array().unwrap().clone()
    }

    /// Writes verdicts to `../verdicts.json`.
    pub fn answer(&self, verdicts: &[Json]) {
        put(
            self.kb.folder.join("verdicts.json"),
            json!(verdicts).to_string(),
        );
    }

    pub fn record(&self, by: &str, verdicts: &[Json], more: &[&str]) -> Output {
        self.answer(verdicts);
        self.aas(
            "audit record",
            &[&["../verdicts.json", "--by", by], more].concat(),
        )
    }

    pub fn shown(&self) -> Json {
        self.aas("audit show", &["--json"]).ok().json()
    }

    /// The passage that has these words, as `audit show` gives it.
    pub fn passage(&self, words: &str) -> Json {
        let shown = self.shown();
        let mut passages = shown["passages"].as_array().unwrap().iter();
        let found = passages.find(|it| it["text"].as_str().unwrap().contains(words));
        found.unwrap().clone()
    }

    /// What a reader says who knows the real passages, and that [`LIE`] is one.
    pub fn careful(&self, packet: &[Json]) -> Vec<Json> {
        let real = self.shown()["passages"].to_string();
        let judge = |asked: &Json| match asked["text"].as_str().unwrap() {
            text if text.contains("erased after each turn") => wrong(asked),
            _ if real.contains(asked["id"].as_str().unwrap()) => stamp(asked),
            _ => json!({"passage": asked["id"], "verdict": "unshown", "reason": "Not so."}),
        };
        packet.iter().map(judge).collect()
    }

    /// Judges all that is left, and gives the packets.
    pub fn audit(&self, by: &str, more: &[&str]) -> Vec<Vec<Json>> {
        let mut packets = Vec::new();
        loop {
            let packet = self.packet(by, more);
            if packet.is_empty() {
                return packets;
            }
            self.record(by, &self.careful(&packet), &[]).ok();
            packets.push(packet);
        }
    }

    /// Judges all that is left, but gives `instead` where a careful reader would say `wrong`.
    pub fn audit_leniently(&self, by: &str, instead: &str) {
        while let packet = self.packet(by, &[])
            && !packet.is_empty()
        {
            let mut verdicts = self.careful(&packet);
            for verdict in verdicts.iter_mut().filter(|it| it["verdict"] == "wrong") {
                verdict["verdict"] = instead.into();
            }
            self.record(by, &verdicts, &[]).ok();
        }
    }

    pub fn reword(&self, old: &str, new: &str) {
        edit(self.file("result.md"), old, new);
        self.aas("pin", &["review"]).ok();
    }
}
