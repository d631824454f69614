//! Turns a setting on in `aas.yaml`, and leaves every other byte of that file alone.

use crate::check::settings::{Sealing, Settings};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::text::Text;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::model::file::File;
use crate::model::layout::SETTINGS;
use crate::model::plan::Plan;
use crate::syntax::yaml;

/// A setting that a flag of `init` turns on.
pub struct Switch {
    key: &'static str,
    value: &'static str,
    /// The lines above it.
    comment: &'static [&'static str],
    is_on: fn(&Settings) -> bool,
}

pub const SEAL: Switch = Switch {
    key: "seal",
    value: "git",
    comment: &[
        "# Each publication keeps the files that it cites from Git, so that any clone can prove those quotes.",
        "# A capture, such as a paper, is left out. `seal: all` republishes the text of captures too.",
    ],
    is_on: |settings| settings.seal != Sealing::Off,
};

pub const AUDIT: Switch = Switch {
    key: "audit",
    value: "required",
    comment: &["# Nothing is published until a second reader has judged each passage."],
    is_on: |settings| settings.requires_audit,
};

impl Switch {
    /// Returns whether it had to write.
    pub fn turn_on(&self, store: &Store, base: &KnowledgeBase) -> Outcome<bool> {
        let view = base.view();
        if (self.is_on)(&Settings::read(&view)?) {
            return Ok(false);
        }

        let before = view.read(SETTINGS)?;
        let text = before.clone().unwrap_or(File::new(SETTINGS, "")).text()?;
        let after = File::new(SETTINGS, self.added_to(&text)?);

        // A line cannot be added to a file that is one mapping in braces, for one.
        let read_back = Settings::read(&view.with(SETTINGS, Some(after.clone())));
        if !read_back.is_ok_and(|settings| (self.is_on)(&settings)) {
            let Self { key, value, .. } = self;
            let message =
                format!("`{key}: {value}` cannot be added to the settings as they are written");
            let finding = Finding::new(Code::SettingsInvalid, message, "add it by hand");
            return Err(finding.at(SETTINGS).into());
        }

        store.apply(&base.root, &Plan::writing(before, after))?;
        Ok(true)
    }

    fn added_to(&self, settings: &Text) -> Outcome<String> {
        let Self { key, value, .. } = *self;
        if let Some(off) = yaml::parse_file(settings)?.get(key) {
            return Ok(settings.replaced(vec![(off.span.clone(), value.to_owned())]));
        }

        let ending = settings.line_ending();
        let mut text = settings.content.clone();
        if !text.is_empty() && !text.ends_with('\n') {
            text += ending;
        }
        Ok(format!(
            "{text}{}{ending}{key}: {value}{ending}",
            self.comment.join(ending)
        ))
    }
}
