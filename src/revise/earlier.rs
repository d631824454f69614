//! The publication that a revision starts from.

use std::rc::Rc;

use crate::diagnostic::finding::Outcome;
use crate::io::view::View;
use crate::model::digest::Digest;
use crate::publication::Review;
use crate::syntax::document::Document;

/// A review, with the result that it pins.
pub struct Earlier<'a> {
    pub review: &'a Review,
    pub result: Rc<Document>,
    pub result_digest: Digest,
}

impl<'a> Earlier<'a> {
    pub fn read(view: &View<'_>, review: &'a Review) -> Outcome<Self> {
        let file = review.result(view)?;
        Ok(Self {
            review,
            result: file.document()?,
            result_digest: file.digest(),
        })
    }
}
