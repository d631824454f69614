//! Publications that carry their own proof.

use std::fs;

use serde_json::json;

use super::sealed::PAPER;
use super::support::{
    AGENT, IDENTITY, Kb, LINE, REVIEW, Run, append, commit, edit, git, put, read, swap, tree,
};

const PACK: &str = "source-1.pack";
const MANIFEST: &str = "manifest.json";
const GIVEN: &str = "--source=https://github.com/example/notekeeper=../source";

/// A sealed publication in a fresh clone. Its result also cites `src/store.py`.
fn sealed() -> Run {
    let kb = Kb::with_seal("git");
    kb.with_claim("See `src/store.py:1-2`.")
        .published_and_cloned()
}

fn token() -> String {
    format!("ghp{}{}", "_", "Zq8".repeat(12))
}

#[test]
fn init_turns_sealing_on_and_keeps_the_rest_of_the_settings() {
    let kb = Kb::new();
    let settings = kb.path("aas.yaml");
    kb.aas(&["init", "--seal"]).ok().says("aas.yaml");
    assert!(read(&settings).ends_with("\nseal: git\n"));

    for (before, after) in [
        ("seal: off # for now\n", "seal: git # for now\n"),
        ("seal: all\n", "seal: all\n"),
    ] {
        put(&settings, before);
        kb.aas(&["init", "--seal"]).ok();
        assert_eq!(read(&settings), after);
    }

    // A file with Windows line endings and no last newline gains whole lines.
    put(&settings, "\u{feff}# Ours.\r\ntypes:");
    kb.aas(&["init", "--seal"]).ok();
    assert!(read(&settings).starts_with("\u{feff}# Ours.\r\ntypes:\r\n# Each"));
    assert!(read(&settings).ends_with("\r\nseal: git\r\n"));

    // What cannot be extended is left as it is.
    put(&settings, "{types: {}}\n");
    kb.aas(&["init", "--seal"]).exits(2).says("by hand");
    assert_eq!(read(&settings), "{types: {}}\n");

    put(&settings, "seal: yes\n");
    kb.aas(&["verify"]).exits(2).says("[settings-invalid]");
}

#[test]
fn a_fresh_clone_proves_every_quote_with_the_source_gone() {
    let kb = sealed().kb;
    fs::remove_dir_all(&kb.source).unwrap();

    assert_eq!(kb.quote_counts(&["--strict", "--require-sources"]), [2, 0]);
    assert_eq!(kb.aas(&["verify", "--json"]).json()["summary"]["sealed"], 1);

    let predicate = &kb.aas(&["attest", "notekeeper.md"]).ok().json()["predicate"];
    assert_eq!(predicate["sealed"], true);
    assert_eq!(predicate["sources"][0]["checked"], true);

    // A cited file can be read, and any other says why not.
    let show = |path| kb.aas(&["source", "show", "notekeeper.md", path]);
    show("src/store.py:1").ok().says("def load");
    show("private.txt")
        .refused("seal-incomplete")
        .says("--source");
}

#[test]
fn git_reads_the_pack_and_finds_only_the_commit_the_cited_files_and_their_licences() {
    for format in ["--object-format=sha1", "--object-format=sha256"] {
        let kb = Kb::with_git(&[format]);
        kb.aas(&["init", "--seal"]).ok();
        for path in [
            "LICENSE",
            "src/COPYING",
            "docs/LICENSE",
            "named.txt",
            "report.txt",
        ] {
            put(kb.source.join(path), format!("This is {path}.\n"));
        }
        let revision = commit(&kb.source);

        // The report alone cites one file, and the result names another without any lines.
        let run = kb.start().written_with("memory-report result", |draft| {
            let is_result = draft.contains("frozen-sources");
            let named = format!("`named.txt` @ `{revision}`");
            swap(
                draft,
                "SLOT",
                if is_result { &named } else { "`report.txt:1`" },
            )
        });
        run.aas("publish", &[]).ok();

        git(&kb.folder, &["init", "--quiet", "--bare", format, "empty"]);
        let empty = kb.folder.join("empty");
        fs::copy(run.in_seal(PACK), empty.join("objects/pack/pack-a.pack")).unwrap();
        git(&empty, &["index-pack", "objects/pack/pack-a.pack"]);

        let listing = [
            "cat-file",
            "--batch-all-objects",
            "--batch-check=%(objectname)",
        ];
        let held: Vec<String> = git(&empty, &listing).lines().map(Into::into).collect();
        let paths = [
            "",
            "docs",
            "src",
            "LICENSE",
            "src/COPYING",
            "named.txt",
            "src/agent.py",
        ];
        let id_of = |path| git(&kb.source, &["rev-parse", &format!("HEAD:{path}")]);
        let mut expected: Vec<String> = paths.map(id_of).into();
        expected.push(revision);
        expected.sort();
        assert_eq!(held, expected);
    }
}

#[test]
fn consistent_digests_do_not_make_a_false_citation_pass() {
    let run = sealed();
    let revision = git(&run.kb.source, &["rev-parse", "HEAD"]);
    let unsealed = format!("private.txt` @ `{revision}");

    for (old, new, code) in [
        (LINE, "notes.clear()", "quote-not-found"),
        ("src/store.py:1-2", "src/store.py:1-20", "cited-lines"),
        ("src/store.py:1-2", "src/gone.py:1", "cited-file"),
        ("src/store.py:1-2", "private.txt:1", "seal-incomplete"),
        ("src/store.py:1-2", &unsealed, "seal-incomplete"),
    ] {
        let forged = run.within(&run.kb.copy("forged"));
        forged.forge_result(old, new);

        // A source that outranks the seal does not hide its gaps.
        forged.kb.aas(&["verify"]).refused(code);
        forged.kb.aas(&["verify", GIVEN]).refused(code);
    }
}

#[test]
fn each_kind_of_damage_is_one_error() {
    let run = sealed();
    let pack = fs::read(run.in_seal(PACK)).unwrap();
    let remove = |run: &Run, name| fs::remove_file(run.in_seal(name)).unwrap();

    type Damage<'a> = &'a dyn Fn(&Run);
    let cases: [(Damage<'_>, &str); 10] = [
        (&|run| put(run.in_seal(PACK), &pack[..50]), "seal-damaged"),
        (&|run| run.forge_sealed(PACK, &pack[..50]), "seal-damaged"),
        (&|run| run.forge_sealed(PACK, ""), "seal-damaged"),
        (&|run| remove(run, PACK), "seal-damaged"),
        (&|run| remove(run, MANIFEST), "seal-damaged"),
        (&|run| put(run.in_seal(MANIFEST), "{"), "seal-damaged"),
        (
            &|run| edit(run.in_seal(MANIFEST), "notekeeper-01", "other-01"),
            "seal-mismatch",
        ),
        (
            &|run| edit(run.in_seal(MANIFEST), PACK, "../result.md"),
            "seal-mismatch",
        ),
        (
            &|run| append(run.kb.path(REVIEW), "More.\n"),
            "seal-mismatch",
        ),
        (&|run| append(run.retained(), "More.\n"), "pin-mismatch"),
    ];
    for (damage, code) in cases {
        let damaged = run.within(&run.kb.copy("damaged"));
        damage(&damaged);

        let output = damaged.kb.aas(&["verify", "--json"]);
        output.refused(code);
        assert_eq!(
            output.json()["findings"].as_array().unwrap().len(),
            1,
            "{}",
            output.text()
        );
    }

    // A file that is not listed proves nothing, and a symlink could lead anywhere.
    put(run.in_seal("extra.txt"), "Smuggled.\n");
    put(run.in_seal(".DS_Store"), "");
    run.kb
        .aas(&["verify", "--strict"])
        .refused("leftover")
        .says("1 warning");

    fs::rename(run.in_seal(PACK), run.kb.folder.join(PACK)).unwrap();
    std::os::unix::fs::symlink(run.kb.folder.join(PACK), run.in_seal(PACK)).unwrap();
    run.kb.aas(&["verify"]).refused("symlink");
}

#[test]
fn a_seal_stands_in_for_a_complete_runs_source() {
    let kb = Kb::with_seal("git");
    let cite = |draft: &str| swap(draft, "SLOT", "`private.txt:1`");
    let run = kb.start().written_with("memory-report", cite);
    run.aas("publish", &[]).ok();
    let running = kb.start_with("Other", &["--git=../source"]);

    // What only the report cites is skipped, without a finding.
    fs::remove_dir_all(&kb.source).unwrap();
    let verified = run.aas("verify", &["--strict", "--json"]).ok().json();
    assert_eq!(verified["findings"], json!([]));
    assert_eq!(verified["summary"]["sealed"], 1);
    run.aas("handoff", &[]).ok();

    running.aas("verify", &[]).refused("source-unreachable");

    put(run.in_seal(PACK), "");
    run.aas("verify", &[]).refused("seal-damaged");
}

#[test]
fn what_is_published_is_sealed_as_publish_would_have_sealed_it() {
    let run = sealed();
    let kb = &run.kb;
    let with_seal = kb.public();
    fs::remove_dir_all(run.in_seal("")).unwrap();
    put(kb.path("kb/agentic-systems/reviews/mine.md"), "My own.\n");

    // Without the source nothing is written.
    let before = tree(&kb.root);
    kb.aas(&["seal"]).refused("source-skipped").says(IDENTITY);
    kb.aas(&["seal", "mine.md"]).exits(2).says("[not-found]");
    assert_eq!(tree(&kb.root), before);

    // A file that a desktop left in the folder is named.
    put(run.in_seal(".DS_Store"), "");
    kb.aas(&["seal", GIVEN]).exits(1).says(".DS_Store");
    fs::remove_file(run.in_seal(".DS_Store")).unwrap();

    git(&kb.source, &["gc", "--quiet"]);
    let sealed = kb.aas(&["seal", GIVEN, "--json"]).ok().json();
    assert_eq!(sealed["sealed"], json!([REVIEW]));

    // A repeat needs no source, and changes nothing.
    assert_eq!(kb.aas(&["seal", "--json"]).ok().json()["sealed"], json!([]));
    fs::remove_file(kb.path("kb/agentic-systems/reviews/mine.md")).unwrap();
    assert_eq!(kb.public(), with_seal);
}

#[test]
fn a_review_that_fails_verification_is_not_sealed_and_the_others_are() {
    let kb = Kb::with_seal("off");
    let other = kb.start_with("Other", &["--git=../source"]).written();
    other.aas("publish", &[]).ok();
    let run = kb.start().written().published_and_cloned();
    run.forge_result(LINE, "notes.clear()");

    let output = run.kb.aas(&["seal", GIVEN, "--json"]);
    output.refused("quote-not-found");
    assert_eq!(
        output.json()["sealed"],
        json!(["kb/agentic-systems/reviews/other.md"])
    );
    assert!(!run.in_seal("").exists());
}

#[test]
fn a_capture_is_sealed_only_on_request_and_held_to_its_published_digest() {
    let run = Kb::with_seal("git").of_capture("v1").published_and_cloned();
    let kb = &run.kb;
    assert_eq!(kb.quote_counts(&["--strict"]), [0, 2]);
    kb.aas(&["verify", "--require-sources"])
        .refused("source-skipped");

    // The seal gains the text, which `--since` accepts.
    let given = format!("--source={PAPER}=../agent.py");
    kb.aas(&["seal", &given]).ok().says("[capture-not-sealed]");
    kb.aas(&["seal", "--captures", &given]).ok().says(REVIEW);
    assert_eq!(read(run.in_seal("source-1.txt")), AGENT);
    assert_eq!(kb.quote_counts(&["--strict", "--since=HEAD"]), [2, 0]);

    run.forge_sealed("source-1.txt", format!("{AGENT}More.\n"));
    kb.aas(&["verify"]).refused("seal-damaged");
}

#[test]
fn a_capture_without_a_published_digest_is_never_sealed() {
    let kb = Kb::with_seal("all");
    let run = kb.of_capture("v1").without_listed_sources();
    run.is_refused("frozen-sources").says("aas pin");
    run.aas("check", &[]).refused("frozen-sources");

    // The local run knows the digest, but no clone would.
    put(kb.path("aas.yaml"), "seal: off\n");
    run.aas("publish", &[]).ok();
    kb.aas(&["seal", "--captures"])
        .refused("capture-not-sealed");
    assert!(!run.in_seal("").exists());
}

#[test]
fn a_file_with_a_secret_is_sealed_only_when_it_is_declared_harmless() {
    let kb = Kb::with_seal("git");
    kb.add_to_source("config.py", format!("MODEL = 1\nTOKEN = '{}'\n", token()));
    let run = kb.with_claim("`config.py:1`");

    let refusal = run.is_refused("seal-secret");
    refusal
        .says("line 2 of `config.py`")
        .says("--allow-secret config.py");
    assert!(!refusal.text().contains(&token()));
    run.aas("publish", &["--allow-secret=other.py"])
        .refused("seal-secret");
    let preview = run.aas("preview", &["publish", "--allow-secret=config.py"]);
    let command = preview.ok().json()["continuation"]["command"].to_string();
    assert!(command.contains("--allow-secret=config.py"));
    run.aas("publish", &["--allow-secret=./config.py"]).ok();

    // `aas seal` asks again.
    fs::remove_dir_all(run.in_seal("")).unwrap();
    kb.aas(&["seal"]).refused("seal-secret").says(REVIEW);
    kb.aas(&["seal", "--allow-secret=config.py"]).ok();
}

#[test]
fn a_url_with_a_password_is_a_secret_too_and_a_seal_that_has_one_still_verifies() {
    let kb = Kb::with_seal("git");
    let urls = "# postgres://user:password@host/db\nDB = 'postgres://admin:hunter2@db/x'\n";
    kb.add_to_source("config.py", urls);
    let run = kb.with_claim("`config.py:1`");

    let refusal = run.is_refused("seal-secret");
    refusal.says("line 2 of `config.py` holds a URL with a password");
    assert!(!refusal.text().contains("hunter2"));

    run.aas("publish", &["--allow-secret=config.py"]).ok();
    kb.aas(&["verify", "--published", "--strict"]).ok();
}

#[test]
fn a_commit_whose_message_holds_a_secret_is_sealed_only_when_it_is_declared_harmless() {
    let kb = Kb::with_seal("git");
    let message = format!("--message=Deploy with {}", token());
    git(
        &kb.source,
        &["commit", "--quiet", "--allow-empty", &message],
    );
    let revision = git(&kb.source, &["rev-parse", "HEAD"]);
    let run = kb.start().written();

    let refusal = run.is_refused("seal-secret");
    refusal.says(&format!("--allow-secret {revision}"));
    assert!(!refusal.text().contains(&token()));
    run.aas("publish", &["--allow-secret", &revision[..7]]).ok();
}

#[test]
fn no_later_attribute_makes_git_alter_a_publication() {
    let kb = Kb::with_seal("all");
    let folders = [
        "kb/agentic-systems/reviews",
        "kb/reports/retained/agentic-system-analysis",
    ];

    // A base that an earlier version set up gains the rules.
    let rules = folders.map(|folder| kb.path(&format!("{folder}/.gitattributes")));
    rules.iter().for_each(|path| fs::remove_file(path).unwrap());
    kb.aas(&["init"]).ok().says("reviews/.gitattributes");

    let later = "* text=auto eol=crlf ident filter=upper working-tree-encoding=UTF-16\n";
    git(&kb.root, &["config", "filter.upper.clean", "tr a-z A-Z"]);
    put(
        kb.path("kb/.gitattributes"),
        format!(
            "{later}.git* !filter !working-tree-encoding\ninstructions/** !working-tree-encoding\n"
        ),
    );

    let clone = kb.with_claim("$Id$").published_and_cloned().kb;
    assert_eq!(
        clone.quote_counts(&["--strict", "--require-sources"]),
        [2, 0]
    );
}

#[test]
fn a_large_seal_gets_a_note_that_names_its_largest_file() {
    // Text that does not shrink by half.
    let mut state: u64 = 1;
    let mut log = String::new();
    for _ in 0..150_000 {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        log += &format!("{state:016x}\n");
    }

    let kb = Kb::with_seal("git");
    kb.add_to_source("run.log", log);
    let published = kb.with_claim("`run.log:1`").aas("publish", &[]);
    published
        .ok()
        .says("[seal-large]")
        .says("largest files are `run.log`");
}

#[test]
fn an_earlier_attempts_seal_does_not_outlive_the_setting() {
    let kb = Kb::with_seal("off");
    let run = kb.start().written();
    put(run.in_seal(PACK), "Left by a kill.");
    put(run.in_seal(MANIFEST), "{}");

    run.aas("publish", &[]).ok();
    assert!(!run.in_seal("").exists());
}
