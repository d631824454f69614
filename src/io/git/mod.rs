//! Git repositories, read through gix. `program` holds the few jobs that need the user's own `git`.

mod ancestry;
mod branches;
mod changes;
mod commit;
mod failure;
mod ignore;
mod index;
mod objects;
pub mod pack;
pub mod program;
mod repository;
mod snapshot;
mod status;
mod worktrees;

pub use self::changes::FileChange;
pub use self::commit::{Commit, Kind, TreeEntry};
pub use self::ignore::{IgnoreRule, IgnoreRules};
pub use self::index::Tracked;
pub use self::repository::Repository;
pub use self::snapshot::{Found, GitFiles};
pub use self::status::Filters;
