//! The images that a published document shows. They lie in the knowledge base, and nothing pins them.

use std::rc::Rc;

use percent_encoding::percent_decode_str;

use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout::LOCAL_STATE;
use crate::model::path::BasePath;
use crate::syntax::paths;

/// A picture that can run no script.
pub struct Image {
    pub file: Rc<File>,
    /// That of its format, whatever the file is called.
    pub extension: &'static str,
}

/// The file of the knowledge base that `url`, in the document at `from`, names.
pub fn path_of(url: &str, from: &str) -> Option<BasePath> {
    let written = url.split(['#', '?']).next()?;
    if written.starts_with("//") || written.split('/').next()?.contains(':') {
        return None;
    }

    let written = percent_decode_str(written).decode_utf8_lossy();
    let path = match written.strip_prefix('/') {
        Some(from_top) => paths::join("", from_top),
        None => paths::join(paths::parent(from), &written),
    };

    let is_private = |segment: &str| segment == ".." || segment.eq_ignore_ascii_case(".git");
    if path.split('/').any(is_private) || paths::is_within(&path, LOCAL_STATE) {
        return None;
    }
    Some(BasePath::new(path))
}

/// The image at `path`, unless a clone would lack it or a symlink leads to it.
pub fn read(view: &View<'_>, path: &BasePath) -> Option<Image> {
    view.refuse_symlinks(path).ok()?;
    if view.ignored_by(path).ok()?.is_some() {
        return None;
    }

    let file = view.read(path).ok()??;
    let extension = match file.bytes() {
        [0x89, b'P', b'N', b'G', ..] => "png",
        [0xff, 0xd8, 0xff, ..] => "jpg",
        [b'G', b'I', b'F', b'8', ..] => "gif",
        [b'R', b'I', b'F', b'F', _, _, _, _, rest @ ..] if rest.starts_with(b"WEBP") => "webp",
        _ => return None,
    };
    Some(Image { file, extension })
}
