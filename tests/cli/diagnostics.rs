//! Snapshots of what people and CI systems are shown.

use crate::support::*;

/// Digests depend on the templates and the version, which these snapshots are not about.
fn snapshot(name: &str, output: &Output) {
    let filters = vec![
        (r"[0-9a-f]{64}", "<digest>"),
        (r#""version": "0[\d.]+""#, r#""version": "<version>""#),
        (r"(?m) +$", ""),
    ];
    insta::with_settings!({filters => filters, prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(name, output.text());
    });
}

#[test]
fn a_refused_publication() {
    let mistakes = |text: &str| {
        let text = swap(text, "summary", "Summary");
        let text = swap(&text, "generated-by:", "status: draft\ngenerated-by:");
        swap(&text, "SLOT", "See `src/agent.py:2-9` and [more](more.md).")
    };
    let run = Kb::new().start().written_with("review", mistakes);
    append(run.file("result.md"), "\n");

    snapshot("refusal", &run.aas("publish", &[]));
    snapshot("refusal-json", &run.aas("check", &["review", "--json"]));
}

#[test]
fn a_runs_checklist() {
    let run = Kb::new().start();
    run.aas("draft", &["memory-input"]).ok();

    snapshot("checklist", &run.aas("status", &[]));
    snapshot("placeholders", &run.aas("check", &[]));
}

#[test]
fn every_format_keeps_hostile_text_as_text() {
    let run = crate::verify::cloned();
    let kb = &run.kb;
    let pin = format!("\"{}\"", digest(run.retained()));
    edit(
        kb.path(REVIEW),
        &pin,
        r#""50% <b>&]]> {0} [a](b) ```\n::error::forged ##[error]forged""#,
    );

    for format in ["human", "json", "github", "sarif", "junit", "markdown"] {
        let output = kb.aas(&["verify", "--format", format]);
        for line in output.exits(1).text().lines() {
            assert!(!line.trim_start().starts_with("::error::"), "{line}");
            assert!(!line.contains("##["), "{line}");
        }
        snapshot(&format!("verify-{format}"), &output);
    }
}

#[test]
fn a_forge_is_given_paths_from_the_top_of_the_repository() {
    let kb = Kb::new().at("base/docs");
    std::fs::create_dir_all(kb.path("kb")).unwrap();
    let run = kb.published();
    append(run.retained(), "More.");

    let damaged = run.retained();
    let from_top = damaged.strip_prefix(kb.folder.join("base")).unwrap();
    let path = from_top.display();
    kb.aas(&["verify", "--format=github"])
        .exits(1)
        .says(&format!("::error file={path},"));
    kb.aas(&["verify", "--format=sarif"])
        .exits(1)
        .says(&format!("\"uri\": \"{path}\""));
}

#[test]
fn a_files_name_cannot_open_a_line_with_a_runners_command() {
    let kb = Kb::new();
    kb.start_with("X", &["--git=../source", "--review=::error::x.md"])
        .written()
        .aas("publish", &[])
        .ok();

    let listed = kb.aas(&["outdated"]);
    listed.ok().says("::error::x.md");
    assert!(!listed.stdout.lines().any(|line| line.starts_with("::")));
}

#[test]
fn a_usage_error_marks_the_password_that_it_leaves_out() {
    let output = Kb::new().aas(&["list", "https://me:hunter2@example.org/x"]);

    output.exits(2).says("[redacted]");
    assert!(!output.text().contains("hunter2"));
}
