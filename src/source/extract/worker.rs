//! Extraction runs in a child process, the only thing that can be stopped, or run out of memory or
//! stack, without taking this one along.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::OnceLock;
use std::time::Duration;

use super::extracted::{Extracted, Unreadable};
use super::format::CaptureFormat;
use super::{html, pdf};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{clipped, printable, quote_for_message, shell_word};
use crate::io::confined::{self, Ended, Limits};
use crate::io::disk;

const MIB: u64 = 1 << 20;
const LARGEST_ORIGINAL: u64 = 128 * MIB;
const LARGEST_TEXT: u64 = 32 * MIB;
const LIMITS: Limits = Limits {
    time: Duration::from_secs(60),
    memory: 400 * MIB,
};

/// The first argument of the child. Its others are `pdf` or `html`, and the file.
const WORKER_ARGUMENT: &str = "--extraction-worker";

/// Whether this program hands its own command line to `aas`, so that it can serve as the child.
static IS_OWN_WORKER: OnceLock<bool> = OnceLock::new();

/// Extracts the text of a PDF, or else of a web page, within the limits of time and memory.
pub fn text_of(path: &Path, format: CaptureFormat) -> Outcome<Extracted> {
    let kind = if format == CaptureFormat::Pdf {
        "pdf"
    } else {
        "html"
    };
    let mut command = Command::new(worker_program());
    command.args([WORKER_ARGUMENT, kind]).arg(path);

    let ended = confined::run(&mut command, LIMITS.time).map_err(not_started)?;
    answer_of(ended).map_err(|reason| unreadable(path, format, &reason))
}

/// Does the child's work if `arguments` ask for it. Every command line passes here first.
pub fn serve(arguments: &[OsString]) -> Option<ExitCode> {
    let (kind, path) = match arguments {
        [_, first, kind, path] if first == WORKER_ARGUMENT => (kind, path),
        _ => {
            IS_OWN_WORKER.get_or_init(|| std::env::args_os().eq(arguments.iter().cloned()));
            return None;
        }
    };

    confined::limit_this_process(&LIMITS);
    let answer = extract(Path::new(path), kind == "pdf");

    let mut output = io::BufWriter::new(io::stdout().lock());
    let written = serde_json::to_writer(&mut output, &answer).is_ok() && output.flush().is_ok();
    Some(ExitCode::from(u8::from(!written)))
}

/// A program that only borrows the library must not be started again, so `aas` stands in for it.
fn worker_program() -> PathBuf {
    match std::env::current_exe() {
        Ok(program) if IS_OWN_WORKER.get() == Some(&true) => program,
        _ => PathBuf::from("aas"),
    }
}

fn extract(path: &Path, is_pdf: bool) -> Result<Extracted, Unreadable> {
    let past_limit = |what: &str, limit: u64| {
        Unreadable::because(format!("is past the limit of {} MiB {what}", limit / MIB))
    };

    if path
        .metadata()
        .is_ok_and(|file| file.len() > LARGEST_ORIGINAL)
    {
        return Err(past_limit("for extraction", LARGEST_ORIGINAL));
    }
    let bytes = match disk::read_head(path, "", LARGEST_ORIGINAL) {
        Ok(bytes) => bytes.unwrap_or_default(),
        Err(findings) => {
            let cause = findings.worst_message();
            return Err(Unreadable::because(format!("cannot be read: {cause}")));
        }
    };

    let extracted = if is_pdf {
        pdf::extract(bytes)?
    } else {
        html::extract(&bytes)?
    };
    if extracted.text.len() as u64 > LARGEST_TEXT {
        return Err(past_limit("of text", LARGEST_TEXT));
    }
    Ok(extracted)
}

/// What the child answered, or why it gave no answer.
fn answer_of(ended: Ended) -> Result<Extracted, Unreadable> {
    let reason = match ended {
        Ended::Finished(output) => match serde_json::from_slice(&output) {
            Ok(answer) => return answer,
            Err(_) => "got no answer from the extractor".to_owned(),
        },
        Ended::OutOfTime => {
            let seconds = LIMITS.time.as_secs();
            format!("is past the limit of {seconds} seconds for extraction")
        }
        Ended::Crashed => format!(
            "stopped the extractor: it is damaged, or past the limit of {} MiB of memory",
            LIMITS.memory / MIB
        ),
    };
    Err(Unreadable(reason))
}

fn unreadable(path: &Path, format: CaptureFormat, Unreadable(reason): &Unreadable) -> Findings {
    let path = path.to_string_lossy();
    let reason = clipped(reason, 300);
    let message = format!("{} {}", quote_for_message(&path), printable(&reason));

    let help = if format == CaptureFormat::Pdf {
        format!(
            "extract its text with another tool, such as `pdftotext -raw {}` or OCR for a scan, \
             and capture that",
            shell_word(&path)
        )
    } else {
        "if its charset is the cause, save it as UTF-8 with `<meta charset=\"utf-8\">`; otherwise \
            save the complete page from a browser, and capture that"
            .to_owned()
    };
    Finding::new(Code::CaptureUnreadable, message, help).into()
}

fn not_started(error: io::Error) -> Findings {
    let message = format!("cannot run `aas` as a child process to extract the text: {error}");
    let help = "put `aas` on the PATH, or extract the text with another tool and capture that";
    Finding::new(Code::Io, message, help).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_child_that_gives_no_answer_names_the_limit() {
        let reason = |ended| answer_of(ended).unwrap_err().0;
        assert!(reason(Ended::OutOfTime).contains("60 seconds"));
        assert!(reason(Ended::Crashed).contains("400 MiB"));
        assert!(reason(Ended::Finished(b"{".to_vec())).contains("no answer"));
    }
}
