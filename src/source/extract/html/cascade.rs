//! Which declaration wins, for each property of an element.

use std::collections::HashMap;

use scraper::selector::{Parser as SelectorParser, Simple};
use scraper::{ElementRef, Html};
use selectors::matching::{self, MatchingContext, SelectorCaches};
use selectors::parser::{Component, ParseRelative, Selector, SelectorList};

use super::css::{self, Sheets, StyleDeclaration, StyleRule};
use super::media;

/// What a selector picks out of an element.
#[derive(Clone, Copy, PartialEq)]
pub enum ElementPart {
    Itself,
    Before,
    After,
}

/// The value of each property that is set.
pub type Declared = HashMap<&'static str, String>;

/// The browser's rules and the page's.
pub struct Cascade {
    /// Sheets that are not in the page, or hold only within a component of it.
    pub linked_sheets: usize,
    /// Rules that might hide text, and that could not be applied.
    pub unclear_rules: usize,
    rules: Vec<StyleRule>,
    browser_rules: usize,
    /// Filed under an ID, a class or a name that the element must have, or else under "".
    matchers: HashMap<String, Vec<Matcher>>,
}

struct Matcher {
    selector: Selector<Simple>,
    part: ElementPart,
    rule: usize,
}

/// The greater wins. The fields are in the order in which they count.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Weight {
    is_important: bool,
    is_from_page: bool,
    is_inline: bool,
    layer: usize,
    specificity: u32,
    rule: usize,
}

impl Cascade {
    pub fn of(page: &Html) -> Self {
        let mut sheets = Sheets::default();
        sheets.read(include_str!("browser.css"));
        let browser_rules = sheets.rules.len();

        let mut linked_sheets = 0;
        let elements = page.root_element().descendent_elements();
        for sheet in elements.filter(is_screen_sheet) {
            let is_in_template = sheet.ancestors().any(|node| node.value().is_fragment());
            if sheet.value().name() == "link" || is_in_template {
                linked_sheets += 1;
            } else {
                sheets.read(&sheet.text().collect::<String>());
            }
        }

        let mut matchers: HashMap<String, Vec<Matcher>> = HashMap::new();
        let mut unclear_rules = 0;
        for (index, rule) in sheets.rules.iter().enumerate() {
            let mut is_unclear = false;
            for (text, part) in rule.scope.selectors.iter().filter_map(|text| split(text)) {
                match parsed(&text) {
                    Some(selector) if !rule.scope.is_unclear => {
                        matchers.entry(key(&selector)).or_default().push(Matcher {
                            selector,
                            part,
                            rule: index,
                        });
                    }
                    _ => is_unclear |= part == ElementPart::Itself,
                }
            }

            let mut deciding = rule.declarations.iter().filter(|it| may_hide(it));
            if deciding.any(|it| is_unclear || it.value.contains("var(")) {
                unclear_rules += 1;
            }
        }

        Self {
            linked_sheets: linked_sheets + sheets.imports,
            unclear_rules,
            rules: sheets.rules,
            browser_rules,
            matchers,
        }
    }

    pub fn declared(
        &self,
        element: ElementRef<'_>,
        part: ElementPart,
        caches: &mut SelectorCaches,
    ) -> Declared {
        let mut context = MatchingContext::new(
            matching::MatchingMode::Normal,
            None,
            caches,
            matching::QuirksMode::NoQuirks,
            matching::NeedsSelectorFlags::No,
            matching::MatchingForInvalidation::No,
        );
        let tag = element.value();
        let keys = tag.classes().chain(tag.id()).chain([tag.name(), ""]);

        let mut weighed = Vec::new();
        for matcher in keys.filter_map(|key| self.matchers.get(key)).flatten() {
            if matcher.part == part
                && matching::matches_selector(&matcher.selector, 0, None, &element, &mut context)
            {
                let declarations = &self.rules[matcher.rule].declarations;
                weighed.extend(declarations.iter().map(|it| (self.weight(matcher, it), it)));
            }
        }

        let style = tag.attr("style").filter(|_| part == ElementPart::Itself);
        let inline = style.map(css::inline).unwrap_or_default();
        for declaration in &inline {
            let weight = Weight {
                is_important: declaration.is_important,
                is_from_page: true,
                is_inline: true,
                layer: 0,
                specificity: 0,
                rule: 0,
            };
            weighed.push((weight, declaration));
        }

        weighed.sort_by(|(a, _), (b, _)| a.cmp(b));
        let values = weighed.into_iter();
        values
            .map(|(_, it)| (it.property, it.value.clone()))
            .collect()
    }

    fn weight(&self, matcher: &Matcher, declaration: &StyleDeclaration) -> Weight {
        // A later layer wins, and no layer over all. Among important declarations it is the reverse.
        let layer = self.rules[matcher.rule].scope.layer.unwrap_or(usize::MAX);
        let is_important = declaration.is_important;
        Weight {
            is_important,
            is_from_page: matcher.rule >= self.browser_rules,
            is_inline: false,
            layer: if is_important {
                usize::MAX - layer
            } else {
                layer
            },
            specificity: matcher.selector.specificity(),
            rule: matcher.rule,
        }
    }
}

fn is_screen_sheet(element: &ElementRef<'_>) -> bool {
    let attribute = |name| element.attr(name).unwrap_or_default();
    let is_sheet = match element.value().name() {
        "style" => ["", "text/css"].contains(&attribute("type").to_ascii_lowercase().as_str()),
        "link" => attribute("rel").to_ascii_lowercase().contains("stylesheet"),
        _ => false,
    };
    is_sheet && media::holds(attribute("media"))
}

fn may_hide(declaration: &StyleDeclaration) -> bool {
    ["display", "visibility"].contains(&declaration.property)
}

/// The selector of the element, and the part of it that is meant. Other parts hold no words.
fn split(selector: &str) -> Option<(String, ElementPart)> {
    for (name, part) in [
        (":before", ElementPart::Before),
        (":after", ElementPart::After),
    ] {
        if let Some(element) = selector.strip_suffix(name).filter(|it| !it.ends_with('\\')) {
            // This adds no weight, and stands for the element where none is named, as in `p > ::after`.
            return Some((format!("{}:where(*)", element.trim_end_matches(':')), part));
        }
    }
    (!selector.contains("::")).then(|| (selector.to_owned(), ElementPart::Itself))
}

fn parsed(selector: &str) -> Option<Selector<Simple>> {
    let mut input = cssparser::Parser::new(selector);
    let list = SelectorList::parse(&SelectorParser, &mut input, ParseRelative::No).ok()?;
    list.slice().first().cloned()
}

fn key(selector: &Selector<Simple>) -> String {
    let mut key = "";
    for component in selector.iter() {
        match component {
            Component::ID(name) | Component::Class(name) => return name.0.to_string(),
            Component::LocalName(name) => key = &name.lower_name.0,
            _ => {}
        }
    }
    key.to_owned()
}
