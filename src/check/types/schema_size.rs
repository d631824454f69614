//! Bounds a schema with its `$ref`s written out. Thirty definitions that each name the next twice
//! stand for a billion, and checking a document against them would fill the memory.

use jsonschema::{Draft, Registry, Retrieve, Uri};
use serde_json::Value as Json;

/// The most subschemas, counting each once for every way that leads to it.
pub const MAX_SUBSCHEMAS: usize = 50_000;
/// The most subschemas that may lie within each other, through `$ref`s too.
pub const MAX_NESTING: usize = 256;

const DRAFT: Draft = Draft::Draft202012;

/// Whether `schema`, which stands at `uri`, is within both limits. A reference that leads nowhere
/// counts for nothing here, and is refused when the schema is compiled.
pub fn is_within_limits(schema: &Json, uri: &str, files: impl Retrieve + 'static) -> bool {
    let builder = Registry::new().draft(DRAFT).retriever(files);
    let registry = builder.add(uri, schema).and_then(|it| it.prepare());
    let (Ok(registry), Ok(uri)) = (registry, jsonschema::uri::from_str(uri)) else {
        return true;
    };

    let mut walk = SchemaWalk {
        registry: &registry,
        visited: 0,
        enclosing: Vec::new(),
    };
    let root = registry.resolver(uri);
    match root.in_subresource(DRAFT.create_resource_ref(schema)) {
        Ok(root) => walk.fits(schema, &root.base_uri()),
        Err(_) => true,
    }
}

struct SchemaWalk<'a> {
    registry: &'a Registry<'a>,
    visited: usize,
    /// The schemas that lead to the current one.
    enclosing: Vec<&'a Json>,
}

impl<'a> SchemaWalk<'a> {
    fn fits(&mut self, schema: &'a Json, base: &Uri<String>) -> bool {
        self.visited += 1;
        if self.visited > MAX_SUBSCHEMAS || self.enclosing.len() == MAX_NESTING {
            return false;
        }

        // A schema that refers back to itself goes only as deep as the document does.
        let mut enclosing = self.enclosing.iter();
        if enclosing.any(|outer| std::ptr::eq(*outer, schema)) {
            return true;
        }

        self.enclosing.push(schema);
        let fits = self.parts_fit(schema, base);
        self.enclosing.pop();
        fits
    }

    fn parts_fit(&mut self, schema: &'a Json, base: &Uri<String>) -> bool {
        let resolver = self.registry.resolver(base.clone());
        for keyword in ["$ref", "$dynamicRef"] {
            if let Some(reference) = schema[keyword].as_str()
                && let Ok(target) = resolver.lookup(reference)
                && !self.fits(target.contents(), &target.resolver().base_uri())
            {
                return false;
            }
        }

        DRAFT.subresources_of(schema).all(|part| {
            match resolver.in_subresource(DRAFT.create_resource_ref(part)) {
                Ok(inner) => self.fits(part, &inner.base_uri()),
                Err(_) => true,
            }
        })
    }
}
