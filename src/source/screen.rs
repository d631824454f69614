//! Masks the secrets in a file as it is read, and keeps every line and page where it was.
//!
//! The screen sees the file and not an excerpt of it, because what makes some lines a key is a
//! header above them.

use crate::diagnostic::credentials::{MARK, secret_spans};
use crate::diagnostic::secrets::LONGEST_KEY;
use crate::diagnostic::text::Spans;

/// Whether a byte belongs to a secret depends on no byte further away than this.
const REACH: usize = 2 * LONGEST_KEY;

#[derive(Default)]
pub struct Screen {
    held: Vec<u8>,
    /// So many of those have been passed on, and are held only to judge what follows them.
    passed: usize,
}

impl Screen {
    /// Takes in the next bytes of the file, and returns those that can now be judged.
    pub fn push(&mut self, chunk: &[u8]) -> Vec<u8> {
        self.held.extend_from_slice(chunk);
        if self.held.len() < self.passed + 2 * REACH {
            return Vec::new();
        }
        self.pass_on(self.held.len() - REACH)
    }

    /// The rest of the file.
    pub fn finish(mut self) -> Vec<u8> {
        self.pass_on(self.held.len())
    }

    fn pass_on(&mut self, until: usize) -> Vec<u8> {
        let secrets: Spans = secret_spans(&self.held).into_iter().collect();
        let mut screened = Vec::with_capacity(until - self.passed);
        for secret in secrets.iter().take_while(|secret| secret.start < until) {
            if secret.end > self.passed {
                let start = secret.start.max(self.passed);
                screened.extend_from_slice(&self.held[self.passed..start]);
                mask(&self.held[start..secret.end], &mut screened);
                self.passed = secret.end;
            }
        }

        let end = until.max(self.passed);
        screened.extend_from_slice(&self.held[self.passed..end]);
        self.passed = end.min(REACH);
        self.held.drain(..end - self.passed);
        screened
    }
}

/// Writes a mark for each line of `secret`, and the breaks between its lines and pages.
fn mask(secret: &[u8], screened: &mut Vec<u8>) {
    let is_break = |byte: &u8| b"\n\x0c".contains(byte);
    for line in secret.split_inclusive(is_break) {
        if !line.trim_ascii().is_empty() {
            screened.extend_from_slice(MARK.as_bytes());
        }
        screened.extend(line.last().filter(|byte| is_break(byte)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn screened(text: &[u8], chunk_size: usize) -> Vec<u8> {
        let mut screen = Screen::default();
        let chunks = text.chunks(chunk_size);
        let head: Vec<u8> = chunks.flat_map(|chunk| screen.push(chunk)).collect();
        [head, screen.finish()].concat()
    }

    #[test]
    fn a_secret_is_masked_line_by_line_wherever_the_file_is_cut() {
        let material = "Zq8".repeat(20);
        let secrets = format!(
            "-----BEGIN PRIVATE KEY-----\r\n{material}\r\n\x0cab==\r\n-----END PRIVATE KEY-----\n\
            db://me:hunter2@host\n"
        );
        let masked = "-----BEGIN [redacted]\n[redacted]\n\x0c[redacted]\n-----END PRIVATE KEY-----\n\
            db://[redacted]@host\n";

        // The first cut falls at `REACH`, and the text round the secrets is not UTF-8.
        for into_secrets in (0..secrets.len()).step_by(7) {
            let before = b"\xe9".repeat(REACH - into_secrets);
            let after = b" ".repeat(2 * REACH);
            let file = |middle: &str| [&before, middle.as_bytes(), &after].concat();
            assert!(
                screened(&file(&secrets), REACH) == file(masked),
                "{into_secrets}"
            );
        }
    }
}
