//! The bytes of a file, hashed and parsed at most once.

use std::cell::OnceCell;
use std::fmt::Display;
use std::rc::Rc;

use super::digest::Digest;
use super::path::BasePath;
use crate::diagnostic::code::Code;
use crate::diagnostic::encoding::{self, BYTE_ORDER_MARK};
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::text::Text;
use crate::syntax::document::{Document, DocumentHead};

#[derive(Debug)]
pub struct File {
    /// Where the bytes came from. A plan may lay them elsewhere, and findings still name this file.
    pub path: BasePath,
    content: Result<Rc<Text>, Vec<u8>>,
    digest: OnceCell<Digest>,
    head: OnceCell<Outcome<Rc<DocumentHead>>>,
    document: OnceCell<Outcome<Rc<Document>>>,
}

impl File {
    pub fn new(path: impl Display, bytes: impl Into<Vec<u8>>) -> Rc<Self> {
        let path = BasePath::new(path.to_string());
        let content = match String::from_utf8(bytes.into()) {
            Ok(text) => Ok(Rc::new(Text::new(path.as_str(), text))),
            Err(error) => Err(error.into_bytes()),
        };
        Rc::new(Self {
            path,
            content,
            digest: OnceCell::new(),
            head: OnceCell::new(),
            document: OnceCell::new(),
        })
    }

    pub fn bytes(&self) -> &[u8] {
        match &self.content {
            Ok(text) => text.content.as_bytes(),
            Err(bytes) => bytes,
        }
    }

    pub fn digest(&self) -> Digest {
        *self.digest.get_or_init(|| Digest::of(self.bytes()))
    }

    /// The file as UTF-8, or the encoding that it has instead.
    pub fn text(&self) -> Outcome<Rc<Text>> {
        let refusal = |message: &str| {
            Finding::new(Code::Encoding, message, "save it as UTF-8").at(&self.path)
        };
        let bytes = self.bytes();
        if encoding::is_utf16(bytes) {
            return Err(refusal("the file is UTF-16, not UTF-8").into());
        }

        self.content.as_ref().map(Rc::clone).map_err(|_| {
            let (offset, cause) = encoding::flaw(bytes).unwrap_or_default();
            let before = Text::new(self.path.as_str(), encoding::legible(&bytes[..offset]));
            let line = Some(before.line_of(offset));
            Finding {
                line,
                ..refusal(&cause)
            }
            .into()
        })
    }

    /// The front matter alone. If that does not parse, the whole document says best why.
    pub fn head(&self) -> Outcome<Rc<DocumentHead>> {
        self.bare_head()
            .map_err(|findings| self.document().err().unwrap_or(findings))
    }

    fn bare_head(&self) -> Outcome<Rc<DocumentHead>> {
        let parse = || DocumentHead::parse(self.text()?).map(Rc::new);
        self.head.get_or_init(parse).clone()
    }

    pub fn document(&self) -> Outcome<Rc<Document>> {
        let parse = || Document::with_head(&*self.text()?, self.bare_head()).map(Rc::new);
        self.document.get_or_init(parse).clone()
    }

    /// Names the harmless-looking change that alone turned the `pinned` bytes into these, if one did.
    pub fn drift_from(&self, pinned: Digest) -> Option<&'static str> {
        let text = &self.content.as_ref().ok()?.content;
        let unix = text.replace("\r\n", "\n");
        let windows = unix.replace('\n', "\r\n");
        let is_pinned = |bytes: &str| Digest::of(bytes) == pinned;
        let but_for_last_newline = |text: &str, ending: &str| {
            is_pinned(&format!("{text}{ending}"))
                || text.strip_suffix(ending).is_some_and(is_pinned)
        };
        if is_pinned(&unix) || is_pinned(&windows) {
            Some("only its line endings differ")
        } else if but_for_last_newline(text, "\n") || but_for_last_newline(text, "\r\n") {
            Some("only its last newline differs")
        } else if but_for_last_newline(&unix, "\n") || but_for_last_newline(&windows, "\r\n") {
            Some("only its line endings and its last newline differ")
        } else if is_pinned(&format!("{BYTE_ORDER_MARK}{text}"))
            || text.strip_prefix(BYTE_ORDER_MARK).is_some_and(is_pinned)
        {
            Some("only its byte-order mark differs")
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drift_is_named_only_when_it_explains_everything() {
        let drift = |bytes: &str| File::new("f", bytes).drift_from(Digest::of("a\nb\n"));
        assert_eq!(drift("a\r\nb\r\n"), Some("only its line endings differ"));
        assert_eq!(drift("a\nb"), Some("only its last newline differs"));
        assert_eq!(
            drift("a\r\nb"),
            Some("only its line endings and its last newline differ")
        );
        assert_eq!(
            drift("\u{feff}a\nb\n"),
            Some("only its byte-order mark differs")
        );
        assert_eq!(drift("a\r\nc\r\n"), None);
    }
}
