//! Runs the `sh` blocks of a page of the manual exactly as they are written.
//!
//! A test sets the scene for a section, runs it with [`Page::run`], and looks at what came of it.
//! [`Page::assert_all_run`] then holds that the page has no block without a test.

use std::path::Path;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use crate::support::{Output, isolated, read};

/// The shell blocks of one Markdown file that have not been run yet.
pub struct Page {
    blocks: Vec<Block>,
}

struct Block {
    /// The nearest heading above it, of any level.
    heading: String,
    script: String,
}

impl Page {
    /// Reads the page at this path from the top of the repository.
    pub fn read(path: &str) -> Self {
        let markdown = read(Path::new(env!("CARGO_MANIFEST_DIR")).join(path));

        let mut blocks = Vec::new();
        let mut heading = String::new();
        let mut text = String::new();
        let mut is_shell = false;
        for event in Parser::new(&markdown) {
            match event {
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::Start(Tag::CodeBlock(kind)) => {
                    is_shell = kind == CodeBlockKind::Fenced("sh".into());
                    text.clear();
                }
                Event::Text(more) | Event::Code(more) => text += &more,
                Event::End(TagEnd::Heading(_)) => heading = text.clone(),
                Event::End(TagEnd::CodeBlock) if is_shell => blocks.push(Block {
                    heading: heading.clone(),
                    script: text.clone(),
                }),
                _ => {}
            }
        }
        Self { blocks }
    }

    /// Runs the blocks under `heading` in one shell, in `folder`, and expects every command to
    /// succeed. `aas` is the binary under test.
    #[track_caller]
    pub fn run(&mut self, heading: &str, folder: &Path, variables: &[(&str, &str)]) -> Output {
        let blocks = self.blocks.extract_if(.., |block| block.heading == heading);
        let script: String = blocks.map(|block| block.script).collect();
        assert!(!script.is_empty(), "no block is left under {heading:?}");

        let binaries = Path::new(env!("CARGO_BIN_EXE_aas")).parent().unwrap();
        let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());

        // `set -e` passes over a failure before `&&`, so each line's own status is looked at too.
        let checked = script
            .replace('\n', "\n[ $? = 0 ]\n")
            .replace("\\\n[ $? = 0 ]\n", "\\\n");
        let has_here_document = script.contains("<<");
        let script = if has_here_document { script } else { checked };

        let mut shell = isolated("sh");
        shell.args(["-eux", "-c", &script]).current_dir(folder);
        shell.env("PATH", path).envs(variables.iter().copied());

        let output = Output::of(&mut shell);
        output.ok();
        output
    }

    #[track_caller]
    pub fn assert_all_run(&self) {
        let left: Vec<&str> = self.blocks.iter().map(|block| &*block.heading).collect();
        assert!(left.is_empty(), "blocks under {left:?} were not run");
    }
}
