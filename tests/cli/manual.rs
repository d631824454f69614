//! The commands of docs/workflow.md and docs/teams.md, as they are written.

use crate::shell_blocks::Page;
use crate::support::{AGENT, Kb, REVIEW, Run, append, commit, git, put, read};
use crate::two_clones::{clones, mine, push};

#[test]
fn the_workflow_runs_as_written() {
    let mut page = Page::read("docs/workflow.md");
    let scene = Kb::new();
    scene.add_to_source("src/agent.py", format!("{AGENT}step(0, [])\n"));
    scene.at("source").copy("notekeeper");

    let kb = scene.at("my-kb");
    page.run("Set up", &kb.folder, &[]);
    page.run("Start", &kb.root, &[]);
    let status = kb.aas(&["status", "--json"]).json();
    let id = status["runs"][0]["run_id"].as_str().unwrap();
    let variables = [("RUN", id)];

    page.run("Write", &kb.root, &variables)
        .says("> --- [`src/agent.py:4`]");
    Run {
        kb: kb.clone(),
        id: id.to_owned(),
    }
    .written();
    page.run("Check", &kb.root, &variables).says("proved quote");
    page.run("Publish", &kb.root, &variables).says("Sealed");
    page.run("End without a review", &kb.root, &[])
        .says("nothing was published");
    page.assert_all_run();
}

#[test]
fn the_page_on_teams_runs_as_written() {
    let mut page = Page::read("docs/teams.md");

    taken_ids(&mut page);
    everyday_work(&mut page);
    housekeeping(&mut page);
    page.assert_all_run();
}

fn taken_ids(page: &mut Page) {
    for (heading, has_published) in [
        ("If your run is still running", false),
        ("If you have published and committed too", true),
    ] {
        let (theirs, ours) = clones();
        let run = mine(&ours);
        if has_published {
            run.aas("publish", &[]).ok();
            commit(&ours.root);
        }
        theirs.published();
        push(&theirs);

        page.run(heading, &ours.root, &[("RUN", &run.id)]);

        // The colleague gets the second analysis, and keeps the result of the first.
        git(&theirs.root, &["pull", "--quiet"]);
        assert!(read(theirs.path(REVIEW)).contains("My own finding."));
        theirs
            .aas(&["verify", "--strict", "--since=ORIG_HEAD"])
            .ok();
        ours.aas(&["verify", "--strict"]).ok();
    }
}

fn everyday_work(page: &mut Page) {
    let (colleague, ours) = clones();
    let colleague = colleague.copy("colleague");
    let run = mine(&ours);
    let variables = [("RUN", run.id.as_str())];

    ours.at("source").copy("their-notekeeper");
    page.run("Handing a run over", &ours.root, &variables)
        .says("Next: aas publish");
    run.within(&colleague).aas("prepare", &[]).ok();

    page.run("Pull requests", &ours.root, &variables)
        .says("notekeeper.md");

    ours.at("source").copy("notekeeper");
    let started = page.run("IDs that do not collide", &ours.root, &[]);
    assert!(started.stdout.contains("-notekeeper-x"));
}

fn housekeeping(page: &mut Page) {
    let kb = Kb::new();
    let run = kb.published();
    let variables = [("RUN", run.id.as_str())];
    let published = kb.public();

    git(&kb.root, &["clean", "-fdq"]);
    page.run("After a reset or a clean", &kb.root, &variables);
    assert_eq!(kb.public(), published);

    append(kb.path(REVIEW), "\n");
    page.run("Formatters", &kb.root, &[]);
    assert_eq!(kb.public(), published);

    put(
        kb.path("kb/instructions/analyse-agentic-system/SKILL.md"),
        "# Older\n",
    );
    page.run("Upgrading", &kb.root, &[]).says("SKILL-");

    page.run("What is safe to delete", &kb.root, &variables);

    let plan = "units:\n  - {id: notekeeper, system: Notekeeper, git: ../source}\n";
    put(kb.folder.join("plan.yaml"), plan);
    kb.aas(&["batch", "create", "march", "--plan=../plan.yaml"])
        .ok();
    let claimed = kb.run_of(&kb.aas(&["batch", "claim", "march", "--agent=one", "--json"]));
    page.run("A dead agent", &kb.root, &[]);
    assert_eq!(claimed.status()["status"], "failed");
}
