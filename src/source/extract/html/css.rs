//! Reads style sheets, as far as they bear on which words are shown.

use std::sync::LazyLock;

use cssparser::{Delimiter, ParseError, Parser, Token};
use regex::{Captures, Regex};

use super::media;

/// The properties that matter, each with the others that set it.
const PROPERTIES: [(&str, &[&str]); 25] = [
    ("animation", &["animation-name"]),
    ("background", &["background-color"]),
    ("clip", &[]),
    ("clip-path", &[]),
    ("color", &[]),
    ("content", &[]),
    ("content-visibility", &[]),
    ("display", &[]),
    ("float", &[]),
    ("font-size", &["font"]),
    ("height", &[]),
    ("left", &[]),
    ("max-height", &[]),
    ("opacity", &[]),
    ("overflow", &["overflow-y"]),
    ("padding", &["padding-top", "padding-bottom", "min-height"]),
    ("position", &[]),
    ("text-decoration", &["text-decoration-line"]),
    ("text-indent", &[]),
    ("top", &[]),
    ("transform", &[]),
    ("vertical-align", &[]),
    ("visibility", &[]),
    ("white-space", &["white-space-collapse"]),
    ("width", &[]),
];

/// One property with its value, which is in lower case unless it is text.
pub struct StyleDeclaration {
    pub property: &'static str,
    pub value: String,
    pub is_important: bool,
}

/// Declarations, with the selectors of the elements that they are for.
pub struct StyleRule {
    pub scope: RuleScope,
    pub declarations: Vec<StyleDeclaration>,
}

/// What the blocks round a declaration say of it.
#[derive(Clone, Default)]
pub struct RuleScope {
    pub selectors: Vec<String>,
    /// The place of its `@layer` in the order of layers.
    pub layer: Option<usize>,
    /// It has a condition that only laying out the page could decide.
    pub is_unclear: bool,
}

/// The rules that hold on the screen, in the order of their sheets.
#[derive(Default)]
pub struct Sheets {
    pub rules: Vec<StyleRule>,
    pub imports: usize,
    layers: Vec<String>,
}

/// The declarations of a `style` attribute.
pub fn inline(style: &str) -> Vec<StyleDeclaration> {
    let mut sheets = Sheets::default();
    sheets.read(style);
    let rules = sheets.rules.into_iter();
    let own = rules.filter(|rule| rule.scope.selectors.is_empty());
    own.flat_map(|rule| rule.declarations).collect()
}

impl Sheets {
    pub fn read(&mut self, sheet: &str) {
        self.block(&mut Parser::new(sheet), &RuleScope::default());
    }

    /// Since rules nest, every block is alike: statements that end in a `;` or in a further block.
    fn block(&mut self, input: &mut Parser<'_>, scope: &RuleScope) {
        let mut declarations = Vec::new();
        while !input.is_exhausted() {
            let head = text_before(input, Delimiter::Semicolon | Delimiter::CurlyBracketBlock);
            if !matches!(input.next(), Ok(Token::CurlyBracketBlock)) {
                self.statement(&head, &mut declarations);
                continue;
            }

            self.add(scope, std::mem::take(&mut declarations));
            match self.scope_within(scope, &head) {
                Some(inner) => within_brackets(input, |input| self.block(input, &inner)),
                None => within_brackets(input, |_| {}),
            }
        }
        self.add(scope, declarations);
    }

    fn add(&mut self, scope: &RuleScope, declarations: Vec<StyleDeclaration>) {
        if !declarations.is_empty() {
            self.rules.push(StyleRule {
                scope: scope.clone(),
                declarations,
            });
        }
    }

    fn statement(&mut self, text: &str, declarations: &mut Vec<StyleDeclaration>) {
        match at_rule(text) {
            Some((name, _)) if name == "import" => self.imports += 1,
            Some((name, layers)) if name == "layer" => {
                for layer in layers.split(',') {
                    self.layer(layer.trim());
                }
            }
            _ => declarations.extend(declaration(text)),
        }
    }

    /// The scope of the block that follows `head`, unless it does not apply.
    fn scope_within(&mut self, outer: &RuleScope, head: &str) -> Option<RuleScope> {
        let mut scope = outer.clone();
        let Some((name, condition)) = at_rule(head) else {
            scope.selectors = selectors(head, &outer.selectors);
            return Some(scope);
        };

        match name.as_str() {
            "media" if media::holds(condition) => {}
            // A browser of today supports what pages ask about.
            "supports" if !condition.trim_start_matches('(').starts_with("not") => {}
            "layer" => scope.layer = Some(self.layer(condition)),
            "container" | "scope" => scope.is_unclear = true,
            _ => return None,
        }
        Some(scope)
    }

    fn layer(&mut self, name: &str) -> usize {
        let known = self.layers.iter().position(|layer| layer == name);
        known.unwrap_or_else(|| {
            self.layers.push(name.to_owned());
            self.layers.len() - 1
        })
    }
}

/// Lets `read` see the block that has just opened, and goes on after its end.
fn within_brackets(input: &mut Parser<'_>, read: impl FnOnce(&mut Parser<'_>)) {
    // It is no error here that `read` leaves some of it.
    let _ = input.parse_nested_block(|input| {
        read(input);
        Ok::<_, ParseError<()>>(())
    });
}

/// The text up to one of `ends`, without comments, nor the `<!--` that old pages put round a sheet.
fn text_before(input: &mut Parser<'_>, ends: cssparser::Delimiters) -> String {
    let text = input.parse_until_before(ends, |input| {
        let mut text = String::new();
        let mut start = input.position();
        while let Ok(token) = input.next_including_whitespace_and_comments() {
            let is_noise = matches!(token, Token::Comment(_) | Token::CDO | Token::CDC);
            let opens_brackets = matches!(
                token,
                Token::Function(_) | Token::ParenthesisBlock | Token::SquareBracketBlock
            );
            if opens_brackets {
                within_brackets(input, |_| {});
            }
            if !is_noise {
                text.push_str(input.slice_from(start));
            }
            start = input.position();
        }
        Ok::<_, ParseError<()>>(text.trim().to_owned())
    });
    text.unwrap_or_default()
}

/// `@media print` as its name and the rest.
fn at_rule(head: &str) -> Option<(String, &str)> {
    let head = head.strip_prefix('@')?;
    let rest = head.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '-');
    let name = head[..head.len() - rest.len()].to_ascii_lowercase();
    Some((name, rest.trim()))
}

fn declaration(text: &str) -> Option<StyleDeclaration> {
    let (name, value) = text.split_once(':')?;
    let name = name.trim().to_ascii_lowercase();
    let (property, _) = PROPERTIES
        .into_iter()
        .find(|(property, others)| *property == name || others.contains(&name.as_str()))?;

    let (value, is_important) = match value.rsplit_once('!') {
        Some((value, flag)) if flag.trim().eq_ignore_ascii_case("important") => (value, true),
        _ => (value, false),
    };
    let value = if property == "content" {
        value.trim().to_owned()
    } else {
        value.trim().to_ascii_lowercase()
    };
    Some(StyleDeclaration {
        property,
        value,
        is_important,
    })
}

/// Each selector of a list, written so that it needs neither its `outer` rule nor a reader.
fn selectors(list: &str, outer: &[String]) -> Vec<String> {
    // Escapes and strings are matched only to step over them.
    static PART: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\\.|"[^"]*"|'[^']*'|&|::?[a-zA-Z-]+"#).expect("the pattern is valid")
    });
    let outer = (!outer.is_empty()).then(|| format!(":is({})", outer.join(",")));

    let mut input = Parser::new(list);
    let mut selectors = Vec::new();
    while !input.is_exhausted() {
        let mut selector = text_before(&mut input, Delimiter::Comma);
        let _comma = input.next();
        if outer.is_some() && !selector.contains('&') {
            selector.insert_str(0, "& ");
        }

        let plain = PART.replace_all(&selector, |part: &Captures<'_>| {
            let replacement = match &part[0] {
                "&" => outer.as_deref(),
                state => as_attribute(&state.to_ascii_lowercase()),
            };
            replacement.unwrap_or(&part[0]).to_owned()
        });
        selectors.push(plain.into_owned());
    }
    selectors
}

/// A state as it is in a page that nobody has touched. An attribute weighs as much in the cascade.
fn as_attribute(state: &str) -> Option<&'static str> {
    match state {
        ":checked" => Some("[checked]"),
        ":disabled" => Some("[disabled]"),
        ":enabled" => Some(":not([disabled])"),
        ":link" | ":any-link" => Some("[href]"),
        ":open" => Some("[open]"),
        ":active" | ":focus" | ":focus-visible" | ":focus-within" | ":fullscreen" | ":hover"
        | ":modal" | ":popover-open" | ":target" | ":visited" => Some("[no-element-has-this]"),
        _ => None,
    }
}
