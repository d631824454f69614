//! A passage on its page: the attributes of its element, and what follows its last word.

use serde::Serialize;

use crate::check::passage::{BlockKind, Passage};

/// One passage, as the templates and the Markdown's writer see it.
#[derive(Serialize)]
pub struct ShownPassage {
    #[serde(skip)]
    pub passage: Passage,
    pub attributes_html: String,
    pub ending_html: String,
}

impl ShownPassage {
    pub fn of(passage: Passage) -> Self {
        let id = &passage.id;
        Self {
            attributes_html: format!(r#" id="{id}" data-passage"#),
            ending_html: format!(
                r##"<a class="self" href="#{id}" aria-label="Link to this passage"></a>"##
            ),
            passage,
        }
    }

    /// The description or the scope, of which a document has one at most.
    pub fn of_kind(all: &[Self], kind: BlockKind) -> Option<&Self> {
        all.iter().find(|shown| shown.passage.block.kind == kind)
    }

    /// The one that states the axis of this name.
    pub fn of_axis<'a>(all: &'a [Self], name: &str) -> Option<&'a Self> {
        all.iter().find(|shown| {
            let block = &shown.passage.block;
            block.kind == BlockKind::Axis && block.text.split(':').next() == Some(name)
        })
    }
}
