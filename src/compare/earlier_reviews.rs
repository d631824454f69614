//! Finds the text of reviews that have been replaced. Only their results stay in the tree.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use std::rc::Rc;

use crate::diagnostic::finding::Outcome;
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::file::File;
use crate::model::layout::{INCUMBENT_REVIEW, PUBLISHED_REVIEW};
use crate::model::run_id::RunId;
use crate::publication::history::each_reviews_folder;
use crate::publication::{Lineage, Publication, pinned_result, run_of};
use crate::syntax::document::Document;

/// The review that each superseded result had, where it could be found.
#[derive(Default)]
pub struct EarlierReviews(HashMap<RunId, Vec<u8>>);

impl EarlierReviews {
    /// Looks in Git's history, which is walked once for all, and then at the copies that local runs
    /// keep of what they published and replaced.
    pub fn find(base: &KnowledgeBase, lineage: &Lineage) -> Self {
        // A history that cannot be read is no worse than a shallow one, and the page says so.
        let mut found = Self::default();
        let wanted = lineage.superseded.iter().collect();
        found.search_history(base, wanted).ok();

        for earlier in &lineage.superseded {
            // What only a draft supersedes is still in its place.
            let own = [earlier.run.file(PUBLISHED_REVIEW), earlier.review.path()];
            let successor = lineage.successor(earlier);
            let kept = successor.map(|later| later.run.file(INCUMBENT_REVIEW));

            for path in own.into_iter().chain(kept) {
                if let Ok(Some(copy)) = base.view().read(&path) {
                    found.offer(base, earlier, &copy);
                }
            }
        }
        found
    }

    /// The review that `earlier` had.
    pub fn of(&self, earlier: &Publication) -> Option<Rc<Document>> {
        let bytes = self.0.get(&earlier.run)?.as_slice();
        File::new(earlier.review.as_str(), bytes).document().ok()
    }

    fn search_history(
        &mut self,
        base: &KnowledgeBase,
        mut wanted: Vec<&Publication>,
    ) -> Outcome<()> {
        let Some(repository) = base.repository()?.filter(|_| !wanted.is_empty()) else {
            return Ok(());
        };
        let Some(head) = repository.commit_at("HEAD")? else {
            return Ok(());
        };

        let mut seen = HashSet::new();
        each_reviews_folder(base, head.id, |commit, files| {
            for earlier in &wanted {
                let name = earlier.review.file_name();
                if let Ok(index) = files.binary_search_by(|file| file.name.as_str().cmp(name))
                    && seen.insert(files[index].id)
                    && let Ok(bytes) = commit.read(&files[index], name)
                {
                    self.offer(base, earlier, &File::new(name, bytes));
                }
            }

            wanted.retain(|earlier| !self.0.contains_key(&earlier.run));
            if wanted.is_empty() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })
    }

    /// Keeps `file` if it is the first that names the run of `earlier`, and pins its result.
    fn offer(&mut self, base: &KnowledgeBase, earlier: &Publication, file: &File) {
        if self.0.contains_key(&earlier.run) || run_of(file).as_ref() != Some(&earlier.run) {
            return;
        }

        let result = earlier.result_file(&base.view());
        if result.is_ok_and(|result| pinned_result(file) == Some(result.digest())) {
            self.0.insert(earlier.run.clone(), file.bytes().to_vec());
        }
    }
}
