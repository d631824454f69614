//! The public hosts of repositories, and how each writes its addresses.

/// How one host spells things.
pub struct Forge {
    pub host: &'static str,
    /// Other hosts that are the same, beside `www.`, `ssh.` and `altssh.` before its own.
    pub aliases: &'static [&'static str],
    /// Letter case does not tell its repositories apart.
    pub ignores_case: bool,
    /// Its permalinks are taken for evidence even where no source lies on it.
    pub is_always_evidence: bool,
    /// What follows a repository's address, with `{commit}` and `{path}` to fill in.
    pub file: &'static str,
    pub folder: &'static str,
    pub commit: &'static str,
    /// The query that asks for the lines of a file that would be rendered.
    pub plain: &'static str,
    /// What stands before the first line of a range, and what before the last.
    pub lines: [&'static str; 2],
}

pub const FORGES: [Forge; 6] = [GITHUB, GITLAB, CODEBERG, BITBUCKET, SOURCEHUT, HUGGING_FACE];

pub const GITHUB: Forge = Forge {
    host: "github.com",
    aliases: &[],
    ignores_case: true,
    is_always_evidence: true,
    file: "blob/{commit}/{path}",
    folder: "tree/{commit}/{path}",
    commit: "commit/{commit}",
    plain: "?plain=1",
    lines: ["L", "-L"],
};

pub const GITLAB: Forge = Forge {
    host: "gitlab.com",
    file: "-/blob/{commit}/{path}",
    folder: "-/tree/{commit}/{path}",
    commit: "-/commit/{commit}",
    lines: ["L", "-"],
    ..GITHUB
};

const CODEBERG: Forge = Forge {
    host: "codeberg.org",
    file: "src/commit/{commit}/{path}",
    folder: "src/commit/{commit}/{path}",
    plain: "?display=source",
    ..GITHUB
};

pub const BITBUCKET: Forge = Forge {
    host: "bitbucket.org",
    file: "src/{commit}/{path}",
    folder: "src/{commit}/{path}",
    commit: "commits/{commit}",
    plain: "",
    lines: ["lines-", ":"],
    ..GITHUB
};

pub const SOURCEHUT: Forge = Forge {
    host: "git.sr.ht",
    ignores_case: false,
    is_always_evidence: false,
    file: "tree/{commit}/item/{path}",
    folder: "tree/{commit}/item/{path}",
    plain: "?view-source",
    lines: ["L", "-"],
    ..GITHUB
};

const HUGGING_FACE: Forge = Forge {
    host: "huggingface.co",
    aliases: &["hf.co"],
    ignores_case: false,
    is_always_evidence: false,
    plain: "?code=true",
    ..GITHUB
};

/// Serves GitHub's files, under `<owner>/<name>/<revision>/<path>`.
pub const GITHUB_RAW: &str = "raw.githubusercontent.com";

/// A forge shows files with these extensions rendered, and numbers their lines only when asked.
const RENDERED: &str = "adoc asc asciidoc creole csv geojson ipynb litcoffee livemd markdown md mdown \
    mdwn mdx mediawiki mermaid mkd mkdn mmd org pod pod6 qmd rdoc rest rmd rst stl svg textile \
    topojson tsv wiki";

pub fn is_rendered(extension: &str) -> bool {
    RENDERED
        .split(' ')
        .any(|it| it.eq_ignore_ascii_case(extension))
}

impl Forge {
    /// The forge that `host`, in lower case, is a name of.
    pub fn at(host: &str) -> Option<&'static Self> {
        let host = match host.split_once('.') {
            Some(("www" | "ssh" | "altssh", rest)) => rest,
            _ => host,
        };
        FORGES
            .iter()
            .find(|forge| forge.host == host || forge.aliases.contains(&host))
    }
}
