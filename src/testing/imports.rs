//! Finds which files of a crate name items of which others. Code under `#[cfg(test)]` is left out.

use std::collections::{BTreeMap, BTreeSet};

use syn::buffer::{Cursor, TokenBuffer};
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, ImplItem, Item, Stmt, UseTree};

/// For each file, the other files that it imports from. Paths start at `src/`.
pub type Imports = BTreeMap<String, BTreeSet<String>>;

/// The segments of a path such as `io::disk::read`.
type Segments = Vec<String>;

/// Follows the `mod` lines from `lib.rs`. `read` gives the text of a file, if there is one.
pub fn imports(read: &dyn Fn(&str) -> Option<String>) -> Imports {
    let mut files: BTreeMap<Segments, (String, Mentions)> = BTreeMap::new();
    let mut unread = vec![Segments::new()];

    while let Some(module) = unread.pop() {
        let folder = module.join("/");
        let (file, text) = [format!("{folder}.rs"), format!("{folder}/mod.rs")]
            .into_iter()
            .chain(module.is_empty().then(|| "lib.rs".to_owned()))
            .find_map(|file| Some((file.clone(), read(&file)?)))
            .unwrap_or_else(|| panic!("the module {folder} has no file"));

        let mut mentions = Mentions {
            module: module.clone(),
            ..Mentions::default()
        };
        mentions.visit_file(&syn::parse_file(&text).unwrap());
        unread.extend(mentions.children.clone());
        files.insert(module, (file, mentions));
    }

    // An item belongs to the file of the longest part of its path that is a module.
    let file_of = |path: Segments| {
        let mut prefixes = (0..=path.len()).rev().map(|length| &path[..length]);
        prefixes
            .find_map(|module| files.get(module))
            .unwrap()
            .0
            .clone()
    };

    let mut imports = Imports::new();
    for (file, mentions) in files.values() {
        let targets = mentions.paths_from_root().map(file_of);
        imports.insert(
            file.clone(),
            targets.filter(|target| target != file).collect(),
        );
    }
    imports
}

/// A path as it is written, and the module in which it stands.
#[derive(Clone)]
struct Mention {
    module: Segments,
    path: Segments,
}

/// Every path in one file.
#[derive(Default)]
struct Mentions {
    /// The module that is being visited.
    module: Segments,
    /// The modules that this file declares, and that have files of their own.
    children: Vec<Segments>,
    /// The path behind each name that a `use` brings in.
    aliases: BTreeMap<String, Mention>,
    all: Vec<Mention>,
}

impl Mentions {
    fn paths_from_root(&self) -> impl Iterator<Item = Segments> {
        let paths = self.all.iter().filter_map(|mention| {
            self.resolve(mention).or_else(|| {
                let alias = self.resolve(self.aliases.get(&mention.path[0])?)?;
                Some([&alias[..], &mention.path[1..]].concat())
            })
        });
        paths.filter(|path| !path.is_empty())
    }

    /// `None` for a path that does not start at a module of this crate.
    fn resolve(&self, Mention { module, path }: &Mention) -> Option<Segments> {
        let child = [&module[..], &path[..1]].concat();
        if !["crate", "self", "super"].contains(&path[0].as_str())
            && !self.children.contains(&child)
        {
            return None;
        }

        let mut resolved = module.clone();
        for segment in path {
            match segment.as_str() {
                "crate" => resolved.clear(),
                "super" => drop(resolved.pop()),
                "self" => {}
                _ => resolved.push(segment.clone()),
            }
        }
        Some(resolved)
    }

    fn add(&mut self, path: Segments) -> Mention {
        let module = self.module.clone();
        let mention = Mention { module, path };
        self.all.push(mention.clone());
        mention
    }

    fn add_use(&mut self, prefix: &[String], tree: &UseTree) {
        let extended = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        let (path, alias) = match tree {
            UseTree::Path(path) => return self.add_use(&extended(&path.ident), &path.tree),
            UseTree::Group(group) => {
                return group
                    .items
                    .iter()
                    .for_each(|item| self.add_use(prefix, item));
            }
            UseTree::Glob(_) => (prefix.to_vec(), "*".to_owned()),
            UseTree::Name(name) if name.ident == "self" => {
                (prefix.to_vec(), prefix[prefix.len() - 1].clone())
            }
            UseTree::Name(name) => (extended(&name.ident), name.ident.to_string()),
            UseTree::Rename(name) => (extended(&name.ident), name.rename.to_string()),
        };

        let mention = self.add(path);
        self.aliases.insert(alias, mention);
    }

    /// A macro's arguments have no grammar, so this takes any names that `::` joins for a path.
    fn add_tokens(&mut self, mut cursor: Cursor<'_>) {
        while let Some((_, next)) = cursor.token_tree() {
            if let Some((inside, ..)) = cursor.any_group() {
                self.add_tokens(inside);
            }

            let mut path = Segments::new();
            let mut segment = cursor.ident();
            cursor = next;
            while let Some((name, rest)) = segment {
                path.push(name.to_string());
                cursor = rest;
                segment = past_colon(rest)
                    .and_then(past_colon)
                    .and_then(Cursor::ident);
            }

            if path.len() > 1 {
                self.add(path);
            }
        }
    }
}

fn past_colon(cursor: Cursor<'_>) -> Option<Cursor<'_>> {
    let (mark, rest) = cursor.punct()?;
    (mark.as_char() == ':').then_some(rest)
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| {
        let condition = attribute.parse_args::<syn::Ident>();
        attribute.path().is_ident("cfg") && condition.is_ok_and(|condition| condition == "test")
    })
}

/// The attributes of the kinds of item that can be meant for tests alone.
fn attributes(item: &Item) -> &[Attribute] {
    match item {
        Item::Const(item) => &item.attrs,
        Item::Enum(item) => &item.attrs,
        Item::Fn(item) => &item.attrs,
        Item::Impl(item) => &item.attrs,
        Item::Macro(item) => &item.attrs,
        Item::Mod(item) => &item.attrs,
        Item::Static(item) => &item.attrs,
        Item::Struct(item) => &item.attrs,
        Item::Trait(item) => &item.attrs,
        Item::Type(item) => &item.attrs,
        Item::Use(item) => &item.attrs,
        _ => &[],
    }
}

impl Visit<'_> for Mentions {
    fn visit_item(&mut self, item: &Item) {
        if !is_for_tests(attributes(item)) {
            visit::visit_item(self, item);
        }
    }

    fn visit_impl_item(&mut self, item: &ImplItem) {
        if !matches!(item, ImplItem::Fn(method) if is_for_tests(&method.attrs)) {
            visit::visit_impl_item(self, item);
        }
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        let attributes = match statement {
            Stmt::Local(binding) => &binding.attrs[..],
            Stmt::Macro(call) => &call.attrs,
            Stmt::Expr(Expr::Call(call), _) => &call.attrs,
            Stmt::Expr(Expr::If(branch), _) => &branch.attrs,
            Stmt::Expr(Expr::Try(attempt), _) => &attempt.attrs,
            _ => &[],
        };
        if !is_for_tests(attributes) {
            visit::visit_stmt(self, statement);
        }
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        self.module.push(item.ident.to_string());
        if item.content.is_none() {
            self.children.push(self.module.clone());
        }

        visit::visit_item_mod(self, item);
        self.module.pop();
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        // A single name is a local one, or one whose `use` has been seen.
        if path.segments.len() > 1 {
            let segments = path.segments.iter();
            self.add(segments.map(|segment| segment.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.add_tokens(TokenBuffer::new2(call.tokens.clone()).begin());
        visit::visit_macro(self, call);
    }

    /// `pub(in crate::io)` names a module, and imports nothing from it.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}
