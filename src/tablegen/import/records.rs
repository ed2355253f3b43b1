//! The records that `llvm-tblgen --dump-json` writes.
//!
//! A field that is missing or has another type reads as empty, since versions of MLIR differ.

use serde_json::{Map, Value};

pub(super) struct Records(pub(super) Map<String, Value>);

#[derive(Clone, Copy)]
pub(super) struct Record<'r> {
    all: &'r Records,
    fields: &'r Value,
}

/// One argument of a DAG, such as `I32:$lhs`.
pub(super) struct Argument<'r> {
    pub(super) name: &'r str,
    pub(super) record: Option<Record<'r>>,
    /// If it is a string, as the C++ type of a parameter may be.
    pub(super) text: &'r str,
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

impl Records {
    /// All records of a class, by name.
    pub(super) fn of(&self, class: &str) -> impl Iterator<Item = Record<'_>> {
        let names = self.0.get("!instanceof").map_or(&[][..], |index| items(&index[class]));
        names.iter().filter_map(|name| self.named(name))
    }

    fn named(&self, name: &Value) -> Option<Record<'_>> {
        Some(Record { all: self, fields: self.0.get(name.as_str()?)? })
    }
}

impl<'r> Record<'r> {
    pub(super) fn name(self) -> &'r str {
        self.text("!name")
    }

    pub(super) fn is_anonymous(self) -> bool {
        self.fields["!anonymous"] == true
    }

    pub(super) fn is_a(self, class: &str) -> bool {
        items(&self.fields["!superclasses"]).iter().any(|name| name == class)
    }

    /// The class that it was made from.
    pub(super) fn class(self) -> &'r str {
        items(&self.fields["!superclasses"]).last().and_then(Value::as_str).unwrap_or_default()
    }

    pub(super) fn text(self, field: &str) -> &'r str {
        self.fields[field].as_str().unwrap_or_default()
    }

    pub(super) fn texts(self, field: &str) -> impl Iterator<Item = &'r str> + Clone + use<'r> {
        items(&self.fields[field]).iter().filter_map(Value::as_str)
    }

    pub(super) fn number(self, field: &str) -> Option<i64> {
        self.fields[field].as_i64()
    }

    pub(super) fn flag(self, field: &str) -> bool {
        self.number(field) == Some(1)
    }

    pub(super) fn record(self, field: &str) -> Option<Self> {
        self.all.named(&self.fields[field]["def"])
    }

    pub(super) fn records(self, field: &str) -> impl Iterator<Item = Self> + use<'r> {
        items(&self.fields[field]).iter().filter_map(move |item| self.all.named(&item["def"]))
    }

    pub(super) fn arguments(self, field: &str) -> impl Iterator<Item = Argument<'r>> + use<'r> {
        items(&self.fields[field]["args"]).iter().map(move |pair| Argument {
            name: pair[1].as_str().unwrap_or_default(),
            record: self.all.named(&pair[0]["def"]),
            text: pair[0].as_str().unwrap_or_default(),
        })
    }

    /// Itself, and then what `field` leads to, again and again. Records have no cycles that way.
    pub(super) fn chain(self, field: &'static str) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), move |record| record.record(field)).take(64)
    }

    /// The name of the dialect in `field`.
    pub(super) fn namespace(self, field: &str) -> &'r str {
        self.record(field).map_or("", |dialect| dialect.text("name"))
    }
}
