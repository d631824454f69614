//! Turns sealing on in `aas.yaml`, and leaves every other byte of that file alone.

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

const LINES: [&str; 3] = [
    "# Each publication keeps the files that it cites from Git, so that any clone can prove those quotes.",
    "# A capture, such as a paper, is left out. `seal: all` republishes the text of captures too.",
    "seal: git",
];

/// Writes `seal: git`, unless the base seals already. Returns whether it wrote.
pub fn enable(base: &KnowledgeBase) -> Outcome<bool> {
    let store = Store::lock(base)?;

    let view = base.view();
    if Settings::read(&view)?.seal != Sealing::Off {
        return Ok(false);
    }

    let before = view.read(SETTINGS)?;
    let text = match &before {
        Some(file) => with_sealing(&*file.text()?)?,
        None => LINES.join("\n") + "\n",
    };
    let after = File::new(SETTINGS, text);

    // A line cannot be added to a file that is one mapping in braces, for one.
    let read_back = Settings::read(&view.with(SETTINGS, Some(after.clone())));
    if !read_back.is_ok_and(|settings| settings.seal == Sealing::Git) {
        let message = "`seal: git` cannot be added to the settings as they are written";
        let finding = Finding::new(Code::SettingsInvalid, message, "add it by hand");
        return Err(finding.at(SETTINGS).into());
    }

    store.apply(&base.root, &Plan::writing(before, after))?;
    Ok(true)
}

fn with_sealing(settings: &Text) -> Outcome<String> {
    if let Some(off) = yaml::parse_file(settings)?.get("seal") {
        return Ok(settings.replaced(vec![(off.span.clone(), "git".to_owned())]));
    }

    let ending = settings.line_ending();
    let mut text = settings.content.clone();
    if !text.is_empty() && !text.ends_with('\n') {
        text += ending;
    }
    Ok(text + &LINES.join(ending) + ending)
}
