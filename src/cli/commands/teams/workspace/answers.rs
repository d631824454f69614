//! The two shapes that every workspace command answers in.

use serde::Serialize;

use crate::cli::report::{Answer, Report};

/// Something in the registry that a table shows in one row.
pub trait Tabular: Serialize + Sized {
    fn table(rows: &[Self]) -> String;
}

/// One file of the registry.
#[derive(Serialize)]
pub struct One<T> {
    pub record: T,
}

/// Several files of the registry.
#[derive(Serialize)]
struct Many<T> {
    records: Vec<T>,
}

impl<T: Tabular> Answer for One<T> {
    fn text(&self) -> String {
        T::table(std::slice::from_ref(&self.record))
    }
}

impl<T: Tabular> Answer for Many<T> {
    fn text(&self) -> String {
        T::table(&self.records)
    }
}

pub fn one<T: Tabular>(record: T) -> Report {
    Report::of(&One { record })
}

pub fn many<T: Tabular>(records: Vec<T>) -> Report {
    Report::of(&Many { records })
}
