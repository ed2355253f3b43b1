//! Composing the files of dialects.

use std::fs;
use std::path::Path;

use dialect_registry::{Context, DialectRegistry, Extension, register_all_dialects, tablegen};
use serde_json::{Value, json};
use tempfile::TempDir;

/// The contents of a file that holds `body`.
pub(crate) fn sealed(version: u32, body: &Value) -> String {
    let body = body.to_string();
    let checksum = crc32fast::hash(body.as_bytes());
    format!("dialect-registry imported dialect, version {version}, crc32 {checksum:08x}\n{body}\n")
}

pub(crate) fn modes() -> Value {
    json!({"width": 32, "cases": [["up", 0], ["down", 3], ["half way", 4], ["back", -1i64 as u64]], "flags": null})
}

pub(crate) fn flags(separator: &str, is_quoted: bool) -> Value {
    json!({
        "width": 32,
        "cases": [["none", 0], ["a", 1], ["b", 2], ["c", 4], ["ab", 3]],
        "flags": {"separator": separator, "prints_groups": true, "is_quoted": is_quoted},
    })
}

/// The constraint that signatures call `name`.
fn constraint(name: &str) -> Value {
    let integer = |width: u32| json!({"Integer": {"width": width, "sign": "Signless"}});
    let (predicate, spelling) = match name {
        "" => (json!({"All": []}), json!("Type")),
        "i1" => (integer(1), json!("Type")),
        "i32" => (integer(32), json!("Type")),
        "box" => (json!({"Named": "t.box"}), json!({"StrippedType": "t.box"})),
        "any" | "UnitProp" => (json!("Unknown"), json!("Whole")),
        "UnitAttr" => (json!({"Is": "Unit"}), json!("Whole")),
        "number" => (json!({"Is": "IntegerAttr"}), json!({"Number": "i64"})),
        "string" => (json!({"Is": "String"}), json!("String")),
        "symbol" => (json!({"Is": "String"}), json!("Symbol")),
        "array" => (json!({"Is": "Array"}), json!({"Opening": "["})),
        "i32s" => (json!({"Is": "DenseArray"}), json!({"DenseArray": "i32"})),
        "type" => (json!("Unknown"), json!("Type")),
        "mode" => (json!("Unknown"), json!({"Case": modes()})),
        "flags" => (json!("Unknown"), json!({"Case": flags(", ", false)})),
        "quoted" => (json!("Unknown"), json!({"Case": flags("|", true)})),
        "wrapped" => (json!({"Named": "t.mode"}), json!({"Stripped": "t.mode"})),
        "cpp" => (json!("Unknown"), json!("Cpp")),
        _ => panic!("no constraint is called {name}"),
    };
    let only = matches!(name, "i1" | "i32").then_some(name);
    json!({
        "summary": name, "predicate": predicate, "spelling": spelling, "class": name, "only": only,
    })
}

/// A dialect that is being composed. It starts with the type `box` and the attribute `mode`.
pub(crate) struct Dialect(pub(crate) Value);

impl Dialect {
    pub(crate) fn new() -> Self {
        Self::called("t")
    }

    pub(crate) fn called(namespace: &str) -> Self {
        let empty = json!({
            "namespace": namespace,
            "constraints": [], "operations": [], "types": [], "attributes": [],
        });
        let element = json!([{"name": "element", "spelling": "Type"}]);
        let mode = json!([{"name": "value", "spelling": {"Case": modes()}}]);
        let dialect = Dialect(empty).member("types", "box", element, "`<` $element `>`");
        dialect.member("attributes", "mode", mode, "`<` $value `>`")
    }

    fn namespace(&self) -> &str {
        self.0["namespace"].as_str().unwrap()
    }

    /// Adds to one of its lists, and returns the position.
    fn push(&mut self, list: &str, value: Value) -> usize {
        let list = self.0[list].as_array_mut().unwrap();
        list.push(value);
        list.len() - 1
    }

    /// Adds to its `types` or `attributes`.
    pub(crate) fn member(
        mut self,
        list: &str,
        name: &str,
        parameters: Value,
        format: &str,
    ) -> Self {
        let name = format!("{}.{name}", self.namespace());
        self.push(list, json!({"name": name, "parameters": parameters, "format": format}));
        self
    }

    /// Adds an operation. `signature` is as `OpDefinition::signature` writes it, and a part may
    /// have `:constraint` behind it. An empty format is none.
    pub(crate) fn op(mut self, name: &str, signature: &str, format: &str) -> Self {
        let parts: Vec<_> = signature.split_whitespace().map(|word| self.part(word)).collect();
        let name = format!("{}.{name}", self.namespace());
        let format = Some(format).filter(|it| !it.is_empty());
        self.push("operations", json!({"name": name, "parts": parts, "format": format}));
        self
    }

    fn part(&mut self, word: &str) -> Value {
        let (sigil, rest) = word.split_at(1);
        let (name, kind) = rest.split_once(':').unwrap_or((rest, ""));
        let role = match sigil {
            "%" => json!({"Operand": self.push("constraints", constraint(kind))}),
            "=" => json!({"Result": self.push("constraints", constraint(kind))}),
            "#" => json!({"Attribute": self.push("constraints", constraint(kind))}),
            "{" => json!({"Region": {"may_be_empty": true, "may_branch": true}}),
            _ => json!("Successor"),
        };
        let arity = match name.chars().last() {
            Some('?') => "Optional",
            Some('*') => "Variadic",
            _ => "Single",
        };
        json!({"name": name.trim_end_matches(['?', '*']), "role": role, "arity": arity})
    }

    fn last(&mut self, list: &str) -> &mut Value {
        self.0[list].as_array_mut().unwrap().last_mut().unwrap()
    }

    /// Sets a field of the latest operation.
    pub(crate) fn with(mut self, field: &str, value: Value) -> Self {
        self.last("operations")[field] = value;
        self
    }

    pub(crate) fn traits(self, traits: &[&str]) -> Self {
        self.with("traits", json!(traits))
    }

    /// Gives the latest operation its one rule.
    pub(crate) fn tied(self, tie: Value, parts: &[usize]) -> Self {
        self.with("rules", json!([{"tie": tie, "parts": parts, "summary": "the rule holds"}]))
    }

    /// Gives a part of the latest operation a default.
    pub(crate) fn default(mut self, part: usize, text: &str, is_stored: bool) -> Self {
        let default = json!({"text": text, "is_stored": is_stored});
        self.last("operations")["parts"][part]["default"] = default;
        self
    }

    /// Replaces the predicate of the latest operand, result or attribute.
    pub(crate) fn such_that(mut self, predicate: Value) -> Self {
        self.last("constraints")["predicate"] = predicate;
        self
    }

    pub(crate) fn write(&self, folder: &Path) {
        fs::write(folder.join(format!("{}.dialect", self.namespace())), sealed(1, &self.0))
            .unwrap();
    }

    /// A new folder that has only this.
    pub(crate) fn folder(&self) -> TempDir {
        let folder = TempDir::new().unwrap();
        self.write(folder.path());
        folder
    }

    /// A context that has loaded this, and can load the bundled dialects.
    pub(crate) fn context(&self) -> Context {
        self.context_with([])
    }

    pub(crate) fn context_with(&self, extensions: impl IntoIterator<Item = Extension>) -> Context {
        let folder = self.folder();
        let registry = registry_of(folder.path());
        extensions.into_iter().for_each(|extension| _ = registry.add_extension(extension));
        let context = Context::with_registry(&registry).unwrap();
        context.load_by_name(self.namespace()).unwrap();
        context
    }
}

/// The bundled dialects, and those in `folder`.
pub(crate) fn registry_of(folder: &Path) -> DialectRegistry {
    let registry = DialectRegistry::new();
    register_all_dialects(&registry).unwrap();
    tablegen::register_folder(&registry, folder).unwrap();
    registry
}

pub(crate) fn context_of(folder: &Path) -> Context {
    Context::with_registry(&registry_of(folder)).unwrap()
}
