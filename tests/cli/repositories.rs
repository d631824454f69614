//! Sources and knowledge bases in every common kind of repository.

use std::fs;

use crate::command;
use crate::support::*;

#[test]
fn other_object_and_reference_formats_work_on_both_sides() {
    let has_reftable = isolated("git")
        .args(["init", "-h"])
        .output()
        .is_ok_and(|help| String::from_utf8_lossy(&help.stdout).contains("--ref-format"));

    for option in ["--object-format=sha256"]
        .into_iter()
        .chain(has_reftable.then_some("--ref-format=reftable"))
    {
        let kb = Kb::with_git(&[option]);
        git(
            &kb.source,
            &["tag", "--annotate", "--message=release", "v1"],
        );
        let tagged = git(&kb.source, &["rev-parse", "HEAD"]);
        commit(&kb.source);
        kb.aas(&["start", "Tagged", "--git=../source", "--rev=v1"])
            .ok()
            .says(&tagged);

        put(kb.source.join("new.txt"), "");
        kb.aas(&["start", "Dirty", "--git=../source"])
            .ok()
            .says("uncommitted");

        // Without its run, an incumbent is checked against Git.
        fs::remove_dir_all(kb.published().file("")).unwrap();
        commit(&kb.root);
        kb.published();
        kb.aas(&["verify", "--since=HEAD"]).ok();

        kb.aas(&["workspace", "add", "one", "--agent=one"]).ok();
        kb.aas(&["workspace", "checkpoint", "one"]).ok();
        kb.aas(&["workspace", "close", "one"]).ok();
    }
}

#[test]
fn a_source_may_be_cloned_in_any_way() {
    let kb = Kb::new();
    let url = format!("file://{}", kb.source.display());

    for (name, option, from) in [
        ("bare", "--bare", url.as_str()),
        ("shallow", "--depth=1", &url),
        ("empty", "--no-checkout", &url),
        ("sparse", "--sparse", &url),
        ("shared", "--shared", "source"),
    ] {
        git(&kb.folder, &["clone", "--quiet", option, from, name]);

        let source = format!("--git=../{name}");
        let run = kb.start_with("Notekeeper", &[&source, "--identity", IDENTITY]);
        run.written().aas("publish", &[]).ok();
    }
}

#[test]
fn a_knowledge_base_may_be_in_a_subfolder_a_sparse_checkout_or_no_repository() {
    let kb = Kb::new();
    for root in ["base/my docs é", "plain"] {
        let nested = kb.at(root);
        fs::create_dir_all(nested.path("kb")).unwrap();
        nested.aas(&["init"]).ok();
        nested.published();
        nested.published();
    }

    // A review that the sparse checkout leaves out is not taken for absent.
    fs::remove_dir_all(kb.published().file("")).unwrap();
    commit(&kb.root);
    git(
        &kb.root,
        &[
            "sparse-checkout",
            "set",
            "--sparse-index",
            "kb/instructions",
        ],
    );
    kb.aas(&["start", "Notekeeper", "--git=../source"])
        .refused("incumbent-modified");
}

#[test]
fn a_missing_object_is_unavailable_and_is_not_fetched() {
    let kb = Kb::new();
    let run = kb.start().written();

    // The run is pointed to a clone that has no blobs.
    git(&kb.source, &["config", "uploadpack.allowFilter", "true"]);
    git(
        &kb.folder,
        &[
            "clone",
            "--quiet",
            "--filter=blob:none",
            "--no-checkout",
            &format!("file://{}", kb.source.display()),
            "partial",
        ],
    );
    edit(run.file("run-state.md"), "/source\n", "/partial\n");

    let objects = tree(&kb.folder.join("partial/.git/objects"));
    let refusal = run.is_refused("object-unavailable");
    assert!(!refusal.text().contains("quote-not-found"));
    assert_eq!(tree(&kb.folder.join("partial/.git/objects")), objects);
}

#[test]
fn neither_a_replacement_nor_a_swapped_object_can_forge_evidence() {
    let kb = Kb::new();
    let run = kb
        .start()
        .written_with("review", |text| swap(text, LINE, "forged()"));

    // Git is told to show a blob with the forged words in place of the real one.
    let blob = || git(&kb.source, &["rev-parse", "HEAD:src/agent.py"]);
    let real = blob();
    kb.add_to_source(
        "src/agent.py",
        AGENT.replace(LINE, &format!("{LINE}; forged()")),
    );
    git(&kb.source, &["replace", &real, &blob()]);
    run.is_refused("quote-not-found");

    // Then the forged blob is stored under the real one's ID.
    let loose = |id: &str| {
        kb.source
            .join(format!(".git/objects/{}/{}", &id[..2], &id[2..]))
    };
    fs::rename(loose(&blob()), loose(&real)).unwrap();
    run.is_refused("object-unavailable")
        .says("does not match its ID");
}

#[test]
fn the_variables_of_a_git_hook_are_ignored() {
    let kb = Kb::new();
    let git_dir = kb.path(".git");
    let in_hook = |arguments: &[&str]| {
        Output::of(
            command(&kb.root, arguments)
                .env("GIT_DIR", &git_dir)
                .env("GIT_WORK_TREE", &kb.root)
                .env("GIT_INDEX_FILE", git_dir.join("gone")),
        )
    };

    let run = kb.run_of(&in_hook(&[
        "start",
        "Notekeeper",
        "--json",
        &format!("--git=file://{}", kb.source.display()),
        "--identity",
        IDENTITY,
    ]));
    in_hook(&["publish", &run.written().id]).ok();
}

#[test]
fn a_dirty_source_gets_a_note_and_its_filters_do_not_run() {
    let kb = Kb::new();
    kb.add_to_source(".gitattributes", "*.py filter=trap\n");
    let clean = kb.aas(&["start", "Clean", "--git=../source"]);
    assert!(!clean.ok().text().contains("uncommitted"));

    // The filter would leave a file behind if it ran.
    git(
        &kb.source,
        &[
            "config",
            "filter.trap.clean",
            &format!("touch '{}'; cat", kb.folder.join("ran").display()),
        ],
    );
    edit(kb.source.join("src/agent.py"), "step", "leap");
    put(kb.source.join("new.txt"), "");

    let index = digest(kb.source.join(".git/index"));
    kb.aas(&["start", "Dirty", "--git=../source"])
        .ok()
        .says("uncommitted changes in 2 files");
    assert!(!kb.folder.join("ran").exists());
    assert_eq!(digest(kb.source.join(".git/index")), index);
}

#[test]
fn a_url_is_cloned_once_and_fetched_again_even_after_an_interruption() {
    let kb = Kb::new();
    let start = || {
        kb.aas(&[
            "start",
            "X",
            "--json",
            &format!("--git=file://{}", kb.source.display()),
            "--identity",
            IDENTITY,
        ])
        .ok()
        .json()["source"]
            .clone()
    };
    let clone = std::path::PathBuf::from(start()["path"].as_str().unwrap());

    // A killed Git has left a lock, and upstream rewrites its history and changes branch.
    put(clone.join("refs/heads/main.lock"), "");
    git(
        &kb.source,
        &["commit", "--quiet", "--amend", "--message=rewritten"],
    );
    git(&kb.source, &["switch", "--quiet", "--create", "trunk"]);
    let head = commit(&kb.source);
    assert_eq!(start()["revision"], head);
    kb.aas(&["verify"]).ok();

    // A clone that was interrupted is made again.
    fs::rename(&clone, clone.with_extension("partial")).unwrap();
    assert_eq!(start()["revision"], head);
    assert_eq!(git(&kb.root, &["status", "--porcelain"]), "");
}

#[test]
fn credentials_are_neither_stored_nor_printed() {
    let kb = Kb::new();
    let secret = "https://me:hunter2@github.com/example/notekeeper.git";
    git(&kb.source, &["remote", "set-url", "origin", secret]);

    let mut said = kb
        .aas(&["start", "X", "--git=../source"])
        .ok()
        .says(IDENTITY)
        .text();

    // The URL is mapped to a folder that is not there, so the clone fails.
    let mut cloning = command(&kb.root, &["start", "X", "--git", secret]);
    cloning
        .env("GIT_CONFIG_COUNT", "1")
        .env(
            "GIT_CONFIG_KEY_0",
            format!("url.{}/gone.insteadOf", kb.folder.display()),
        )
        .env("GIT_CONFIG_VALUE_0", secret);
    said += &Output::of(&mut cloning).exits(2).text();
    said += &kb.aas(&["start", "X", "--date", secret]).exits(2).text();

    kb.aas(&[
        "start",
        "X",
        "--git",
        &format!("file://me:hunter2@{}", kb.source.display()),
        "--identity",
        secret,
    ])
    .ok();

    let stored = walkdir::WalkDir::new(&kb.root)
        .into_iter()
        .filter_map(|entry| fs::read(entry.ok()?.path()).ok())
        .flatten()
        .collect::<Vec<u8>>();
    assert!(!said.contains("hunter2"), "{said}");
    assert!(!String::from_utf8_lossy(&stored).contains("hunter2"));

    git(&kb.source, &["remote", "remove", "origin"]);
    kb.aas(&["start", "X", "--git=../source"])
        .refused("source-invalid")
        .says("--identity");
}

#[test]
fn a_url_with_credentials_is_rewritten_as_the_user_configured_and_its_head_may_be_unborn() {
    let kb = Kb::new();
    let url = "https://me:hunter2@example.invalid/x";
    let config = kb.folder.join("gitconfig");
    put(
        &config,
        format!(
            "[url \"file://{}\"]\n\tinsteadOf = {url}\n",
            kb.source.display()
        ),
    );
    let start = |revision: &str| {
        Output::of(
            command(&kb.root, &["start", "X", "--git", url, "--rev", revision])
                .env("GIT_CONFIG_GLOBAL", &config),
        )
    };

    start("HEAD").ok().says("https://example.invalid/x");

    git(&kb.source, &["symbolic-ref", "HEAD", "refs/heads/unborn"]);
    start("main").ok();
    start("HEAD").refused("source-invalid");
}
