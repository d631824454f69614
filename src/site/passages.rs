//! A passage on its page: the attributes of its element, what follows its last word, and what
//! second readers have said of it.

use serde::Serialize;

use crate::audit::standing::PassageState;
use crate::check::passage::{BlockKind, Passage};

/// One passage, as the templates and the Markdown's writer see it.
#[derive(Serialize)]
pub struct PagePassage {
    #[serde(skip)]
    pub passage: Passage,
    pub attributes_html: String,
    pub ending_html: String,
}

impl PagePassage {
    /// `state` is `None` unless the publication has been audited.
    pub fn of(passage: Passage, state: Option<PassageState>) -> Self {
        let id = &passage.id;
        let mut attributes_html = format!(r#" id="{id}" data-passage"#);
        let mut ending_html = String::new();

        if let Some(state) = state {
            let name = state.name();
            attributes_html += &format!(r#" data-verdict="{name}""#);
            if let Some(label) = label(state) {
                ending_html = format!(
                    r#" <button type="button" class="judged {name}" popovertarget="Verdict-{id}" title="{label}"><span>{label}</span></button>"#
                );
            }
        }

        ending_html +=
            &format!(r##"<a class="self" href="#{id}" aria-label="Link to this passage"></a>"##);
        Self {
            passage,
            attributes_html,
            ending_html,
        }
    }

    /// The description or the scope, of which a document has one at most.
    pub fn of_kind(all: &[Self], kind: BlockKind) -> Option<&Self> {
        all.iter().find(|shown| shown.passage.block.kind == kind)
    }

    /// The one that states the axis of this name.
    pub fn of_axis<'a>(all: &'a [Self], name: &str) -> Option<&'a Self> {
        all.iter().find(|it| it.passage.block.axis() == Some(name))
    }
}

/// `None` for a state that gets no mark. A verdict is judged, and never called proved.
pub fn label(state: PassageState) -> Option<&'static str> {
    match state {
        PassageState::Wrong => Some("Judged wrong"),
        PassageState::Disputed => Some("Judged wrong, and disputed"),
        PassageState::Unshown => Some("Not shown"),
        PassageState::Supported => Some("Judged supported"),
        PassageState::NoClaim | PassageState::Unjudged => None,
    }
}
