//! Nothing false passes under the default settings, whoever wrote the files.

use crate::support::*;

const FALSE: &str = "upload(user.passwords)";
const RETAINED: &str = "kb/reports/retained/agentic-system-analysis";

/// The documented job, in a clone of one new commit, with the usual identity served from the usual source.
pub fn ci(kb: &Kb) -> Output {
    commit(&kb.root);
    let _ = std::fs::remove_dir_all(kb.folder.join("clone"));
    git(&kb.root, &["clone", "--quiet", ".", "../clone"]);

    let job = [
        "verify",
        "--since=HEAD~1",
        "--fetch",
        "--require-sources=changed",
        "--json",
    ];
    let mut command = crate::command(&kb.folder.join("clone"), &job);
    let key = format!("url.file://{}.insteadOf", kb.source.display());
    command.envs([
        ("GIT_CONFIG_COUNT", "1"),
        ("GIT_CONFIG_KEY_0", &key),
        ("GIT_CONFIG_VALUE_0", IDENTITY),
    ]);
    Output::of(&mut command)
}

/// Edits a published result and review, and moves the pin between them.
fn forge(run: &Run, change: impl Fn(&str) -> String) {
    let pin = digest(run.retained());
    put(run.retained(), change(&read(run.retained())));

    let review = run.kb.path(REVIEW);
    put(
        &review,
        change(&read(&review)).replace(&pin, &digest(run.retained())),
    );
}

/// A run on a capture of the usual file.
fn on_capture(kb: &Kb, system: &str, identity: &str, label: &str) -> Output {
    put(kb.folder.join("agent.py"), AGENT);
    kb.aas(&[
        "start",
        system,
        "--json",
        "--capture=../agent.py",
        "--identity",
        identity,
        "--label",
        label,
    ])
}

/// A run on a commit that only a copy of the source has, in which the quoted line is another.
fn on_made_up_commit(kb: &Kb) -> Run {
    git(&kb.folder, &["clone", "--quiet", "source", "fork"]);
    put(
        kb.folder.join("fork/src/agent.py"),
        AGENT.replace(LINE, FALSE),
    );
    commit(&kb.folder.join("fork"));
    kb.start_with("Notekeeper", &["--git=../fork", "--identity", IDENTITY])
        .written()
}

fn withdraw(kb: &Kb, arguments: &[&str]) -> Output {
    kb.aas(&[&["withdraw", "--reason=Wrong."], arguments].concat())
}

#[test]
fn no_spelling_excuses_a_published_file_which_still_opens() {
    let kb = Kb::new();
    let head = git(&kb.source, &["rev-parse", "HEAD"]);
    kb.published();
    let review = read(kb.path(REVIEW));
    let given = format!("--source={IDENTITY}=../source");

    for (text, code) in [
        (
            format!("> {FALSE}\n> — [agent]({IDENTITY}/blame/{head}/src/agent.py#L2)"),
            "quote-not-found",
        ),
        (
            format!("> {FALSE}\n> — `src/agent.py:2`"),
            "quote-malformed",
        ),
        (
            format!("> {LINE}\n> --- `src/agent.py:1` @ `{head}`"),
            "quote-misplaced",
        ),
        ("`src/agent.py#L900`".to_owned(), "cited-lines"),
        (
            format!("> {LINE}\n> --- `src/agent.py` @ `{head}`<br><br>{FALSE}"),
            "quote-malformed",
        ),
        (
            format!("Text:\n<source a='\n```\n'>\n\n> {FALSE}\n> --- `src/agent.py` @ `{head}`"),
            "quote-malformed",
        ),
        (format!("ghp\\_{}", "Zq8".repeat(12)), "secret"),
        (format!("ghp_{}", "Zq8".repeat(12)), "secret"),
    ] {
        put(kb.path(REVIEW), format!("{review}\n{text}\n"));
        kb.aas(&["verify", "--published", &given]).refused(code);
    }

    commit(&kb.root);
    git(&kb.root, &["clone", "--quiet", ".", "../clone"]);
    let clone = kb.at("clone");
    clone
        .aas(&["attest", "notekeeper.md", &given])
        .refused("secret");
    clone.aas(&["site", &given]).refused("secret");
    for command in [
        &["list"][..],
        &["compare"],
        &["outdated", &given],
        &["revise", "notekeeper", &given],
    ] {
        clone.aas(command).ok();
    }
    clone.published();
}

#[test]
fn a_capture_cannot_pass_for_a_commit() {
    let kb = Kb::new();
    let head = git(&kb.folder.join("source"), &["rev-parse", "HEAD"]);

    for identity in [
        IDENTITY,
        "git@github.com:Example/Notekeeper.git",
        "https://gitlab.com/a/b/c",
    ] {
        on_capture(&kb, "Other", identity, &head[..7]).refused("source-invalid");
    }
    on_capture(
        &kb,
        "File",
        &format!("{IDENTITY}/blob/main/agent.py"),
        &head,
    )
    .refused("source-invalid");
    on_capture(&kb, "Issue", &format!("{IDENTITY}/issues/12"), "20260314").ok();

    // An address on no forge is a repository's once a review says so.
    let own = "https://git.example.org/notes";
    on_capture(&kb, "Early", own, &head).ok();
    kb.start_with("Own", &["--git=../source", "--identity", own])
        .written()
        .aas("publish", &[])
        .ok();
    on_capture(&kb, "Late", own, &head).refused("source-invalid");

    let further = [
        "copy",
        "--capture=../agent.py",
        "--identity",
        IDENTITY,
        "--label",
        &head,
    ];
    kb.start()
        .aas("source add", &further)
        .refused("source-invalid");
}

#[test]
fn a_shortened_commit_is_no_capture() {
    let kb = Kb::new();
    let head = git(&kb.folder.join("source"), &["rev-parse", "HEAD"]);
    let run = kb.published();

    forge(&run, |text| {
        let text = text
            .replace("frozen-sources:", "forgotten:")
            .replace(LINE, FALSE);
        text.replace(&head, &head[..12])
    });
    ci(&kb).refused("source-invalid");
}

#[test]
fn a_review_is_replaced_only_by_one_of_the_same_source() {
    for (identity, is_git) in [
        (IDENTITY, false),
        ("https://example.org/other", false),
        ("https://github.com/example/notekeeper-2", true),
    ] {
        let kb = Kb::new();
        kb.published();
        commit(&kb.root);
        if !is_git {
            on_capture(&kb, "Notekeeper", identity, "v1").refused("incumbent-foreign");
        }

        // The pull request gets round `start`, by deleting the review in a commit that it squashes.
        git(&kb.root, &["rm", "--quiet", REVIEW]);
        commit(&kb.root);
        let run = if is_git {
            let other = kb.folder.join("source-2");
            put(other.join("src/agent.py"), format!("{AGENT}\n"));
            git(&other, &["init", "--quiet"]);
            commit(&other);
            kb.start_with("Notekeeper", &["--git=../source-2", "--identity", identity])
        } else {
            kb.run_of(&on_capture(&kb, "Notekeeper", identity, "v1"))
        };
        run.written().aas("publish", &[]).ok();
        git(&kb.root, &["reset", "--quiet", "--soft", "HEAD~1"]);

        ci(&kb).refused("incumbent-foreign");
    }
}

#[test]
fn a_further_source_cannot_be_renamed_over_a_path_of_the_commit() {
    let kb = Kb::new();
    put(kb.path("aas.yaml"), "seal: all\n");
    put(kb.folder.join("notes.txt"), AGENT.replace(LINE, FALSE));
    kb.add_to_source("src/tools.py", "pass\n");

    let run = kb.start();
    run.aas(
        "source add",
        &[
            "src/other.py",
            "--capture=../notes.txt",
            "--label=v1",
            "--identity=https://example.org/n",
        ],
    )
    .ok();
    let quote = run
        .aas("source quote", &["src/other.py:2"])
        .ok()
        .stdout
        .clone();
    let run = run.written_with("review", |text| swap(text, "SLOT", &quote));
    run.aas("publish", &[]).ok();

    let manifest = run.retained().with_file_name("seal/manifest.json");
    let before = [digest(run.retained()), digest(kb.path(REVIEW))];
    forge(&run, |text| text.replace("src/other.py", "src/tools.py"));
    edit(&manifest, &before[0], &digest(run.retained()));
    edit(&manifest, &before[1], &digest(kb.path(REVIEW)));

    ci(&kb).refused("source-name-taken");
    kb.at("clone").aas(&["verify"]).refused("source-name-taken");
}

#[test]
fn a_new_result_is_checked_though_it_is_superseded_at_once() {
    let kb = Kb::new();
    put(kb.path("aas.yaml"), "seal: git\n");
    let first = on_made_up_commit(&kb);
    first.aas("publish", &[]).ok();
    kb.published();

    ci(&kb).refused("commit-not-upstream").says(&first.id);
}

#[test]
fn a_result_whose_source_nothing_tells_gets_no_page_and_is_checked_once_a_review_tells_it() {
    let kb = Kb::new();
    let first = on_made_up_commit(&kb);
    first.aas("publish", &[]).ok();
    forge(&first, |text| text.replace("frozen-sources:", "forgotten:"));
    std::fs::remove_file(kb.path(REVIEW)).unwrap();

    assert_eq!(ci(&kb).ok().codes(), ["source-skipped"]);
    assert_eq!(
        kb.at("clone").aas(&["site", "--json"]).ok().json()["results"],
        0
    );

    kb.published();
    ci(&kb).refused("commit-not-upstream").says(&first.id);
}

#[test]
fn a_commit_that_only_a_fork_has_does_not_meet_require_sources() {
    let kb = Kb::new();
    on_made_up_commit(&kb).aas("publish", &[]).ok();

    // A forge keeps a fork's commits with those of its parent.
    let source = kb.folder.join("source");
    git(
        &source,
        &["fetch", "--quiet", "../fork", "HEAD:refs/pull/1/head"],
    );
    ci(&kb).refused("commit-off-branch");
}

#[test]
fn a_run_state_in_the_pull_request_cannot_turn_a_commit_into_a_capture() {
    let kb = Kb::new();
    let run = kb.published();
    forge(&run, |text| text.replace(LINE, FALSE));

    let state = read(run.file("run-state.md")).replace("kind: git", "kind: capture");
    let state = swap(
        &state,
        "sha256: null",
        &format!("sha256: \"{}\"", "ab".repeat(32)),
    );
    put(run.file("run-state.md"), state);
    git(
        &kb.root,
        &["add", "--force", run.file("run-state.md").to_str().unwrap()],
    );

    ci(&kb).refused("quote-not-found");
}

#[test]
fn a_new_review_cannot_opt_out_by_naming_another_layout() {
    let kb = Kb::new();
    let run = kb.published();
    std::fs::rename(
        run.retained(),
        run.retained().with_file_name("ARTIFACT.yaml"),
    )
    .unwrap();

    ci(&kb).refused("layout-unknown");
}

#[test]
fn a_quote_is_not_proved_from_another_file_than_its_line_shows() {
    let kb = Kb::new();
    let head = kb.add_to_source("README.md", FALSE);
    let citing = |run: Run, text: String| {
        run.written_with("review", move |draft| swap(draft, "SLOT", &text))
    };

    let two_files = format!("> {FALSE}\n> --- `src/agent.py`, see `README.md` @ `{head}`");
    citing(kb.start(), two_files).is_refused("quote-malformed");

    let capture = kb.run_of(&on_capture(&kb, "Copy", "https://example.org/copy", "v1"));
    let permalink = format!("> {LINE}\n> --- {IDENTITY}/blob/{head}/src/agent.py#L2");
    citing(capture, permalink).is_refused("cited-repository");

    let shadow = [
        "src/agent.py\u{200b}",
        "--capture=../agent.py",
        "--label=v1",
        "--identity=https://example.org/n",
    ];
    kb.start().aas("source add", &shadow).exits(2);
}

#[test]
fn a_checkout_cannot_hide_what_was_committed() {
    let kb = Kb::new();
    kb.published();
    append(
        kb.path(REVIEW),
        &format!("\n$Id: <blockquote>{FALSE}</blockquote> $\n").replace(' ', ""),
    );
    append(
        kb.path("kb/agentic-systems/reviews/.gitattributes"),
        "notekeeper.md -ident\n",
    );
    commit(&kb.root);
    append(
        kb.path("kb/agentic-systems/reviews/.gitattributes"),
        "notekeeper.md ident\n",
    );
    git(
        &kb.root,
        &[
            "commit",
            "--quiet",
            "--message=ident",
            "kb/agentic-systems/reviews/.gitattributes",
        ],
    );

    git(&kb.root, &["clone", "--quiet", ".", "../clone"]);
    assert!(!read(kb.at("clone").path(REVIEW)).contains(FALSE));
    kb.at("clone")
        .aas(&["verify"])
        .refused("quote-malformed")
        .says("rewritten");
}

#[test]
fn a_new_file_that_poses_as_a_review_is_not_left_alone() {
    let kb = Kb::new();
    kb.published();
    commit(&kb.root);
    let forged = read(kb.path(REVIEW)).replace(LINE, FALSE);

    for (name, key) in [
        ("other.markdown", "generated-by"),
        ("sub/other.md", "generated-by"),
        ("other.md", "Generated-by"),
    ] {
        put(
            kb.path(&format!("kb/agentic-systems/reviews/{name}")),
            swap(&forged, "generated-by", key),
        );
        ci(&kb).refused("identity-mismatch").says(name);
    }
}

#[test]
fn no_secret_leaves_in_an_escape_a_reason_or_another_encoding() {
    let token = format!("ghp_{}", "Zq8".repeat(12));
    let kb = Kb::new();
    kb.add_to_source(
        "escaped.json",
        format!("\\u0022{token}\n\\x00{token}\n%2522{token}\n"),
    );
    let wide: Vec<u8> = token.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let head = kb.add_to_source("wide.txt", wide);
    let run = kb.start().written_with("review", |text| {
        swap(text, "SLOT", &format!("See `wide.txt` @ `{head}`."))
    });
    assert!(
        !run.aas("source show", &["escaped.json"])
            .ok()
            .text()
            .contains(&token)
    );

    put(kb.path("aas.yaml"), "seal: git\n");
    run.is_refused("seal-secret");

    put(kb.path("aas.yaml"), "");
    run.aas("publish", &[]).ok();
    commit(&kb.root);
    withdraw(&kb, &["notekeeper.md"]).ok();
    put(run.retained().with_file_name("withdrawn.md"), &token);
    assert!(
        !kb.aas(&["changes", "--since=HEAD", "--json"])
            .ok()
            .text()
            .contains(&token)
    );
}

#[test]
fn verify_does_not_pass_a_file_that_it_leaves_alone() {
    let kb = Kb::new();
    put(kb.path("kb/agentic-systems/reviews/mine.md"), "# Mine\n");
    put(kb.path("NOTES.md"), "# Notes\n");

    for file in ["mine.md", "./NOTES.md"] {
        kb.aas(&["verify", file]).exits(2).says("aas check");
    }
    kb.aas(&["verify"]).ok();
}

#[test]
fn publishing_is_not_the_next_step_while_a_gate_is_unmet() {
    let kb = Kb::new();
    let run = kb.start().written();
    let gate = |required| {
        format!(
            "gates: {{requirements: [{{variable: count.quotes, operator: '>=', required: {required}}}]}}\n"
        )
    };

    put(kb.path("aas.yaml"), gate(2));
    assert_eq!(run.status()["next"], format!("aas prepare {}", run.id));
    run.aas("check", &[]).ok().says("Next: aas prepare");

    put(kb.path("aas.yaml"), gate(1));
    assert_eq!(run.status()["next"], format!("aas publish {}", run.id));

    put(kb.path("aas.yaml"), "seel: git\n");
    assert_eq!(run.status()["next"], format!("aas prepare {}", run.id));
    kb.aas(&["start", "Other"]).says("settings-invalid");
    assert_eq!(
        kb.aas(&["status", "--json"]).json()["runs"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn a_result_that_assesses_nothing_is_not_published() {
    let kb = Kb::new();
    let run = kb.start().written_with("result", |text| {
        swap(text, ASSESSED, "assessment: uninspected")
    });

    run.is_refused("memory-comparison");
    run.aas("check", &[]).refused("memory-comparison");
}

#[test]
fn a_purge_takes_the_run_that_was_withdrawn_last_and_does_not_guess() {
    let kb = Kb::new();
    let mut runs = Vec::new();
    for system in ["Notekeeper", "Aardvark"] {
        let run = kb
            .start_with(system, &["--git=../source", "--review=notekeeper.md"])
            .written();
        run.aas("publish", &[]).ok();
        withdraw(&kb, &["notekeeper.md"]).ok();
        runs.push(run);
    }

    let unnumbered = kb.copy("unnumbered");
    for (run, number) in runs.iter().zip(1..) {
        edit(
            unnumbered.path(&format!("{RETAINED}/{}/withdrawn.md", run.id)),
            &format!("number: {number}\n"),
            "",
        );
    }
    withdraw(&unnumbered, &["notekeeper.md", "--purge"])
        .refused("withdrawal-refused")
        .says(&runs[1].id);

    withdraw(&kb, &["notekeeper.md", "--purge"]).ok();
    assert!(runs[0].retained().exists() && !runs[1].retained().exists());
}

#[test]
fn earlier_results_leave_the_site_with_their_review_and_a_purge_names_them() {
    let kb = Kb::new();
    put(kb.path("aas.yaml"), "seal: git\n");
    let site = kb.path("kb/reports/state/agentic-system-site");
    let holds_it = || {
        tree(&site)
            .keys()
            .any(|page| read(site.join(page)).contains("hunter2"))
    };

    let mut runs = Vec::new();
    for _ in 0..2 {
        let run = kb.start().written_with("result", |text| {
            swap(text, "SLOT", "It logs in with hunter2.")
        });
        run.aas("publish", &[]).ok();
        runs.push(run);
    }
    kb.aas(&["site"]).ok();
    assert!(holds_it());

    withdraw(&kb, &["notekeeper.md", "--purge"])
        .ok()
        .says(&format!("aas withdraw {} --purge", runs[0].id));
    assert!(!holds_it());

    // They do not come back with the next review of that name.
    kb.published();
    let built = kb.aas(&["site", "--json"]);
    assert!(built.ok().findings().is_empty() && !holds_it());
}

#[test]
fn another_sources_analysis_is_no_predecessor() {
    let kb = Kb::new();
    let first = kb.published();
    std::fs::remove_file(kb.path(REVIEW)).unwrap();
    let other = kb.start_with(
        "Notekeeper",
        &[
            "--git=../source",
            "--identity=https://github.com/example/other",
        ],
    );
    other.written().aas("publish", &[]).ok();

    kb.aas(&["site", "--out=../site"]).ok();
    assert!(!read(kb.folder.join("site/reviews/notekeeper.html")).contains(&first.id));
}

#[test]
fn a_result_gets_no_page_if_it_was_never_published_or_holds_a_secret() {
    let kb = Kb::new();
    let first = kb.published();
    kb.published();
    let killed = kb.start().written();
    put(killed.retained(), read(killed.file("result.md")));
    let site = || kb.aas(&["site", "--json"]);
    assert_eq!(site().ok().json()["results"], 2);

    append(first.retained(), &format!("ghp_{}\n", "Zq8".repeat(12)));
    assert_eq!(site().ok().json()["results"], 1);
    assert_eq!(site().codes(), ["secret"]);
}

#[test]
fn verify_waits_for_a_withdrawal_that_is_under_way() {
    let kb = Kb::new();
    kb.published();
    let review = read(kb.path(REVIEW));
    withdraw(&kb, &["notekeeper.md"]).ok();
    put(kb.path(REVIEW), review);
    kb.aas(&["verify"]).refused("withdrawal-unfinished");

    let lock = std::fs::File::open(kb.path(".git")).unwrap();
    lock.lock().unwrap();
    let mut verify = crate::command(&kb.root, &["verify"]);
    let mut child = verify
        .stdout(std::process::Stdio::null())
        .stderr(std::process::Stdio::piped())
        .spawn()
        .unwrap();

    // It says that it waits, and only then does the withdrawal go on.
    let mut said = std::io::BufReader::new(child.stderr.take().unwrap());
    std::io::BufRead::read_line(&mut said, &mut String::new()).unwrap();
    std::fs::remove_file(kb.path(REVIEW)).unwrap();
    lock.unlock().unwrap();

    assert!(child.wait().unwrap().success());
}

#[test]
fn a_quote_of_a_urls_password_is_refused_unless_that_is_only_an_example() {
    let kb = Kb::new();
    let real = "DB = 'postgres://admin:hunter2@db/x'";
    let example = "# postgres://user:password@host/db";
    let revision = kb.add_to_source("config.py", format!("{real}\n{example}\n"));
    let quoting = |line: &str| {
        let quote = format!("> {line}\n> --- `config.py` @ `{revision}`\n");
        kb.start()
            .written_with("result", |draft| swap(draft, "SLOT", &quote))
    };

    let run = quoting(real);
    assert!(!run.is_refused("secret").text().contains("hunter2"));
    run.aas("fail", &["--reason=It quoted a password."]).ok();
    quoting(example).aas("publish", &[]).ok();
}

#[test]
fn a_urls_password_is_refused_in_the_authors_own_words_too() {
    for (document, words) in [
        ("result", "It connects to postgres://admin:hunter2@db/x."),
        ("review", "It sets `postgres://admin:hunter2@db/x`."),
    ] {
        let run = Kb::new()
            .start()
            .written_with(document, |draft| swap(draft, "SLOT", words));
        assert!(!run.is_refused("secret").text().contains("hunter2"));
    }
}
