//! `check` and `evidence` of any Markdown, with no knowledge base.

use std::fs;
use std::path::Path;

use crate::command;
use crate::support::*;

/// Runs in `folder`, with the usual identity served from the usual source and no other protocol.
fn aas(kb: &Kb, folder: &Path, arguments: &[&str]) -> Output {
    let key = format!("url.file://{}.insteadOf", kb.source.display());
    let mut command = command(folder, arguments);
    command
        .env("XDG_CACHE_HOME", kb.folder.join("cache"))
        .envs([
            ("GIT_ALLOW_PROTOCOL", "file"),
            ("GIT_CONFIG_COUNT", "1"),
            ("GIT_CONFIG_KEY_0", &key),
            ("GIT_CONFIG_VALUE_0", IDENTITY),
        ]);
    Output::of(&mut command)
}

/// Checks `text` as `docs/note.md` of the source's repository.
fn note(kb: &Kb, text: &str, options: &[&str]) -> Output {
    put(kb.source.join("docs/note.md"), text);
    let arguments = [&["check", "docs/note.md", "--json"], options].concat();
    aas(kb, &kb.source, &arguments)
}

/// Proved, false, skipped and unchecked.
fn verdicts(output: &Output) -> [u64; 4] {
    let summary = &output.json()["summary"];
    ["proved", "false", "skipped", "unchecked"].map(|key| summary[key].as_u64().unwrap())
}

fn head(kb: &Kb) -> String {
    git(&kb.source, &["rev-parse", "HEAD"])
}

#[test]
fn a_relative_link_from_outside_the_repository_starts_at_its_top() {
    let kb = Kb::new();
    let post = |text: &str| {
        put(kb.folder.join("post.md"), text);
        aas(
            &kb,
            &kb.folder,
            &["check", "post.md", "--git=source", "--json"],
        )
    };

    let both = post("It [asks](src/agent.py#L2), as [I said](earlier.md#L1).");
    assert_eq!(verdicts(both.ok()), [1, 0, 0, 0]);
    post("It [asks](src/agent.py#L70).").refused("cited-lines");
}

#[test]
fn each_way_of_citing_is_held_to_the_repository_that_holds_the_file() {
    let kb = Kb::new();
    let short = &head(&kb)[..8];
    let branch = git(&kb.source, &["branch", "--show-current"]);

    for text in [
        "It asks (`src/agent.py:N`).".to_owned(),
        "It asks (`agent.py:N`).".to_owned(),
        "It asks (`../src/agent.py:N`).".to_owned(),
        "It [asks](../src/agent.py#LN).".to_owned(),
        "It asks ([`agent.py:N`](src/agent.py)).".to_owned(),
        format!("It asks (`src/agent.py:N` @ `{short}`)."),
        format!("It [asks]({IDENTITY}/blob/{short}/src/agent.py#LN)."),
        format!("It [asks]({IDENTITY}/blob/{branch}/src/agent.py#LN)."),
        "---\ntitle: a: b\n---\nIt asks (src/agent.py:N).".to_owned(),
    ] {
        let (true_one, false_one) = (text.replace('N', "2"), text.replace('N', "70"));
        assert_eq!(
            verdicts(note(&kb, &true_one, &[]).ok()),
            [1, 0, 0, 0],
            "{text}"
        );
        note(&kb, &false_one, &[]).refused("cited-lines");
    }

    for attribution in [
        "--- `src/agent.py`",
        "— `src/agent.py:2`",
        "--- [it](../src/agent.py)",
    ] {
        let quote = |words: &str| format!("> {words}\n> {attribution}\n");
        assert_eq!(verdicts(note(&kb, &quote(LINE), &[]).ok()), [1, 0, 0, 0]);

        let refused = note(&kb, &quote("notes.append(turn.secret)"), &[]);
        refused.refused("quote-not-found").says(LINE);
        assert!(!refused.text().contains("aas source"));
    }
    note(&kb, "> Invented.\n> — src/agent.py\n", &[]).refused("quote-malformed");
    note(&kb, "> Invented.\n> --- `src/agent.py` @ `0123abc`\n", &[]).refused("cited-commit");
}

#[test]
fn an_ordinary_readme_passes() {
    let kb = Kb::new();
    let readme = format!(
        "> A motto.\n> --- [Somebody](https://example.com/talk)\n\n> Another.\n> --- `Dune`\n\n\
         ```sh\nmake\n```\n\nSee `src/agent.py`\n\nServe `localhost:8080` from `node:18`.\n\n\
         [Issues]({IDENTITY}/issues/1), [how]({IDENTITY}/blob/next/HOW.md), [more](more.md#usage),\n\
         [`lib.py:9`](https://example.com/lib), [theirs](https://github.com/a/b/blob/main/c.py).\n"
    );

    let output = note(&kb, &readme, &["--require-sources"]);
    assert_eq!(output.ok().codes(), ["quote-malformed"; 2]);
    assert_eq!(verdicts(&output), [0, 0, 0, 2]);
}

#[test]
fn a_short_path_must_mean_one_file() {
    let kb = Kb::new();
    kb.add_to_source("old/agent.py", "x = 1\n");
    note(&kb, "`agent.py:1`", &[]).refused("cited-file");
}

#[test]
fn a_note_about_another_repository_gets_few_errors() {
    let kb = Kb::new();
    let text: String = (1..=40).map(|n| format!("`src/m{n}.py:1`\n")).collect();

    let output = note(&kb, &text, &[]);
    output.refused("cited-file").says("37 more").says("--git");
    assert_eq!((output.findings().len(), verdicts(&output)[1]), (4, 40));
}

#[test]
fn a_citation_is_read_at_the_commit_that_it_names() {
    let kb = Kb::new();
    let first = head(&kb);
    git(&kb.source, &["tag", "v1"]);
    kb.add_to_source("src/agent.py", "pass\n");

    let quote = |attribution: &str| format!("> {LINE}\n> --- {attribution}\n");
    let bare = quote("`src/agent.py`");
    note(&kb, &bare, &[]).refused("quote-not-found");
    note(&kb, &bare, &["--rev=v1"]).ok();
    note(&kb, &bare, &["--rev=v9"]).exits(2);

    let pinned =
        quote("`src/agent.py` @ `v1`\n") + &quote(&format!("{IDENTITY}/blob/{first}/src/agent.py"));
    assert_eq!(verdicts(note(&kb, &pinned, &[]).ok()), [2, 0, 0, 0]);
}

#[test]
fn staged_reads_both_the_note_and_the_code_from_the_index() {
    let kb = Kb::new();
    put(kb.source.join("src/new/one.py"), "x = 1\n");
    let text = "See `src/new/one.py:1` and `src/agent.py:2`.";

    note(&kb, text, &[])
        .refused("cited-file")
        .says("source-uncommitted");
    note(&kb, text, &["--staged"]).exits(2).says("git add");

    git(&kb.source, &["add", "--all"]);
    fs::remove_file(kb.source.join("src/new/one.py")).unwrap();
    let staged = note(&kb, "`src/agent.py:70`", &["--staged"]);
    assert_eq!(verdicts(staged.ok()), [2, 0, 0, 0]);

    git(&kb.source, &["rm", "--quiet", "--cached", "src/agent.py"]);
    note(&kb, text, &["--staged"]).refused("cited-file");
}

#[test]
fn a_folder_is_walked_as_git_would() {
    let kb = Kb::new();
    let top = &kb.source;
    put(top.join(".gitignore"), "drafts/\n");
    put(top.join("docs/deep/a.MD"), "`src/agent.py:70`");
    put(top.join("docs/drafts/b.md"), "`src/agent.py:2`");
    put(top.join("docs/other/c.md"), "`src/agent.py:2`");
    git(&top.join("docs/other"), &["init", "--quiet"]);
    std::os::unix::fs::symlink("..", top.join("docs/loop")).unwrap();

    let walked = aas(
        &kb,
        &top.join("src"),
        &["check", "../docs", "../docs/deep", "--json"],
    );
    assert_eq!(walked.json()["summary"]["files"], 1);
    assert_eq!(walked.findings()[0]["path"], "../docs/deep/a.MD");
    aas(
        &kb,
        &top.join("src"),
        &["check", "../docs", "--format=github"],
    )
    .says("file=docs/deep/a.MD");

    aas(&kb, top, &["check", "docs/drafts"])
        .ok()
        .says("1 citation proved");
    aas(&kb, top, &["check", "src"])
        .exits(2)
        .says("no Markdown file");
    aas(&kb, top, &["check", "docs", "gone.md"])
        .exits(2)
        .says("`gone.md`");
}

#[test]
fn permalinks_are_skipped_until_their_repository_is_at_hand() {
    let kb = Kb::new();
    let blog = kb.folder.join("blog");
    let link = format!("{IDENTITY}/blob/{}/src/agent.py", head(&kb));
    put(
        blog.join("post.md"),
        format!("It [appends]({link}#L2), as `src/agent.py:2` shows.\n"),
    );
    let check = |options: &[&str]| aas(&kb, &blog, &[&["check", "post.md"], options].concat());

    check(&[])
        .ok()
        .says("2 skipped")
        .says("--fetch")
        .says("--git");
    check(&["--require-sources"])
        .refused("source-skipped")
        .says(IDENTITY);
    assert!(!kb.folder.join("cache").exists());

    let given = format!("--source={IDENTITY}=../source");
    assert_eq!(verdicts(&check(&[&given, "--json"])), [1, 0, 1, 0]);
    assert_eq!(verdicts(&check(&["--fetch", "--json"])), [1, 0, 1, 0]);
    for git in ["../source", IDENTITY] {
        assert_eq!(verdicts(&check(&["--git", git, "--json"])), [2, 0, 0, 0]);
    }
    git(&kb.folder, &["init", "--quiet", "behind"]);
    let behind = check(&[&given.replace("../source", "../behind"), "--json"]);
    assert_eq!(verdicts(behind.ok().says("lacks the commit")), [0, 0, 2, 0]);

    assert!(kb.folder.join("cache/aas").is_dir());
    assert_eq!(tree(&blog).len(), 1);

    let evidence = aas(&kb, &blog, &["evidence", "post.md", "--fetch"]);
    evidence.ok().says("It appends").says(LINE);
}

#[test]
fn what_belongs_to_a_run_keeps_its_own_checks() {
    let kb = Kb::new();
    let run = kb.published();
    put(kb.path("NOTES.md"), "Nothing.\n");

    kb.aas(&["check", "."]).ok().says("Left out: 2 files");
    kb.aas(&["check", &run.id, "--staged"]).exits(2);
    append(run.retained(), "More.");
    kb.aas(&["check", REVIEW]).refused("pin-mismatch");
}

#[test]
fn a_committed_note_is_no_evidence_for_its_own_words() {
    let kb = Kb::new();
    let text = "It is \"safe for use by many tenants\", by `wipe_notes()` (`src/agent.py:2`).\n\n\
        Nothing uploads them:\n\n```aas-search\npattern: upload\nmatches: 0\n```\n";
    kb.add_to_source("docs/note.md", text);

    let output = note(&kb, text, &[]);
    assert_eq!(
        output.exits(1).codes(),
        ["phrase-not-found", "name-not-found"]
    );
    assert_eq!(verdicts(&output), [2, 0, 0, 0]);

    kb.add_to_source(
        "README.md",
        "`wipe_notes` is safe for use by many tenants.\n",
    );
    assert!(note(&kb, text, &[]).ok().findings().is_empty());
}

#[test]
fn a_note_is_no_evidence_for_itself_under_another_name_or_in_another_clone() {
    let kb = Kb::new();
    let text = "It is \"safe for use by many tenants\" (`src/agent.py:2`).\n\n\
        Nothing uploads them:\n\n```aas-search\npattern: upload\nmatches: 0\n```\n";
    kb.add_to_source("old.md", text);
    git(&kb.folder, &["clone", "--quiet", "source", "clone"]);
    let in_clone = ["check", "clone/old.md", "--git=source", "--json"];
    assert_eq!(
        aas(&kb, &kb.folder, &in_clone).codes(),
        ["phrase-not-found"]
    );

    std::os::unix::fs::symlink("old.md", kb.source.join("link.md")).unwrap();
    let by_link = aas(&kb, &kb.source, &["check", "link.md", "--json"]);
    assert_eq!(by_link.codes(), ["phrase-not-found"]);

    fs::remove_file(kb.source.join("old.md")).unwrap();
    let edited = format!("# Notes\n\n{}", text.replace("It is", "This is"));
    assert_eq!(note(&kb, &edited, &[]).codes(), ["phrase-not-found"]);

    // Any other file is read as the commit has it.
    let other = "I read \"safe for use by many tenants\" (`src/agent.py:2`).";
    note(&kb, other, &[]).ok();
}

#[test]
fn two_notes_are_no_evidence_for_each_other() {
    let kb = Kb::new();
    let text = "It is \"safe for use by many tenants\" (`src/agent.py:2`).\n\n\
        Nothing leaves:\n\n```aas-search\npattern: upload\nmatches: 0\n```\n";
    kb.add_to_source("docs/a.md", text);
    let in_a_list = format!("- {}", text.replace('\n', "\n  "));
    kb.add_to_source("docs/b.markdown", in_a_list);

    let output = aas(&kb, &kb.source, &["check", "docs", "--json"]);
    assert_eq!(output.exits(1).codes(), ["phrase-not-found"; 2]);
}

#[test]
fn the_words_beside_a_permalink_are_looked_up_outside_any_repository() {
    let kb = Kb::new();
    let link = format!("{IDENTITY}/blob/{}/src/agent.py#L2", head(&kb));
    put(
        kb.folder.join("post.md"),
        format!("[It]({link}) is \"safe for use by many tenants\".\n"),
    );

    aas(&kb, &kb.folder, &["check", "post.md"]).ok();
    aas(&kb, &kb.folder, &["check", "post.md", "--fetch"]).refused("phrase-not-found");
}

#[test]
fn a_footnotes_citation_counts_for_the_passage_that_refers_to_it() {
    let kb = Kb::new();
    let claim = "It is \"safe for use by many tenants\", without `wipe_notes()`.[^A]\n\n\
        My \"own words in quotation marks\".[^b]\n\n[^b]: An aside.\n\n[^a]:";
    let codes = |footnote: &str| note(&kb, &format!("{claim} {footnote}"), &[]).codes();
    let both = ["phrase-not-found", "name-not-found"];

    assert_eq!(codes("See above."), ["name-not-found"]);
    assert_eq!(codes("`src/agent.py:2`"), both);
    assert_eq!(
        codes(&format!("\n    > {LINE}\n    > --- `src/agent.py`")),
        both
    );
    assert_eq!(
        codes("None:\n\n    ```aas-search\n    pattern: wipe\n    matches: 0\n    ```"),
        ["phrase-not-found"]
    );
}

#[test]
fn a_folders_changelog_may_name_what_is_gone() {
    let kb = Kb::new();
    put(kb.source.join("CHANGELOG.md"), "Removed `wipe_notes()`.\n");
    let codes = |path| aas(&kb, &kb.source, &["check", path, "--json"]).codes();

    assert!(codes(".").is_empty());
    assert_eq!(codes("CHANGELOG.md"), ["name-not-found"]);
}

#[test]
fn no_repair_names_a_command_that_needs_a_run() {
    let kb = Kb::new();
    kb.add_to_source("paper.pdf", "%PDF-1.4\0");
    kb.add_to_source("run.ipynb", r#"{"cells": [], "nbformat": 4}"#);
    let submodule = format!("160000,{},lib", head(&kb));
    git(
        &kb.source,
        &["update-index", "--add", "--cacheinfo", &submodule],
    );
    git(&kb.source, &["commit", "--quiet", "--message=x"]);

    for text in [
        "See `paper.pdf#page=2`.",
        "See `run.ipynb#cell=9`.",
        "See `lib/a.py:1`.",
        "```aas-search\npattern: notes\nmatches: 99\n```",
        "```aas-search\npattern: notes\nmatches: none\n```",
        "```aas-search\npattern: notes\npaths: [lib/src]\nmatches: 0\n```",
    ] {
        let refused = note(&kb, text, &[]);
        assert!(!refused.exits(1).text().contains("aas source"), "{text}");
    }
}

#[test]
fn a_pattern_that_no_line_could_match_proves_no_absence() {
    let kb = Kb::new();
    let search = |keys: &str| note(&kb, &format!("```aas-search\n{keys}\nmatches: 0\n```"), &[]);

    for keys in ["pattern: ':\\n +notes'", "fixed: true\npattern: |\n  notes"] {
        search(keys).refused("search-invalid");
    }
    for keys in [
        "pattern: 'zz[^\\n]'",
        "pattern: 'zz\\\\n'",
        "fixed: true\npattern: 'zz\\n'",
    ] {
        search(keys).ok();
    }
}
