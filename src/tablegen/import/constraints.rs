//! From the records of constraints to what they accept and how they are written.

use foldhash::HashMap;

use super::cpp::{NAME_OF_CLASS, between, float_keyword, integer, integers, simplified};
use super::records::{Record, Records};
use crate::tablegen::enumeration::{Enumeration, Flags};
use crate::tablegen::predicate::Predicate;
use crate::tablegen::schema::Constraint;
use crate::tablegen::spelling::Spelling;

/// The records of one run of TableGen, with the classes of their dialects.
pub(super) struct Importer<'r> {
    /// The types and attributes that have a name in the text, by their C++ class.
    members: HashMap<String, Record<'r>>,
    enumerations: HashMap<String, Record<'r>>,
}

impl<'r> Importer<'r> {
    pub(super) fn new(records: &'r Records) -> Self {
        let members = records.of("AttrOrTypeDef").filter(|it| !it.text("mnemonic").is_empty());
        let members = members.filter(|member| member.namespace("dialect") != "builtin");
        let class = |record: Record<'r>, namespace: &str, field| {
            (simplified(&format!("{namespace}::{}", record.text(field))), record)
        };
        let in_dialect = |member: Record<'r>| {
            let dialect = member.record("dialect").map_or("", |it| it.text("cppNamespace"));
            class(member, dialect, "cppClassName")
        };
        let enumerations = records.of("EnumInfo").chain(records.of("EnumAttrInfo"));
        Importer {
            members: members.map(in_dialect).collect(),
            enumerations: enumerations
                .map(|it| class(it, it.text("cppNamespace"), "className"))
                .collect(),
        }
    }

    /// The name and the record of the type or attribute whose simplified class is `class`.
    pub(super) fn member_called(&self, class: &str) -> Option<(String, Record<'r>)> {
        let record = *self.members.get(class)?;
        Some((format!("{}.{}", record.namespace("dialect"), record.text("mnemonic")), record))
    }

    pub(super) fn enumeration_called(&self, class: &str) -> Option<Record<'r>> {
        self.enumerations.get(class).copied()
    }

    /// The constraint on each member of an operand or result.
    pub(super) fn type_constraint(&self, record: Record<'_>) -> Constraint {
        let base = record.record("baseType").unwrap_or(record);
        let spelling = match self.member_called(&simplified(base.text("cppType"))) {
            _ if record.is_a("VariadicOfVariadic") => Spelling::Cpp,
            Some((name, _)) => Spelling::StrippedType(name),
            None => Spelling::Type,
        };
        Constraint {
            summary: record.text("summary").to_owned(),
            predicate: self.predicate(record),
            spelling,
            only: self.built_type(&simplified(base.text("builderCall"))),
            class: String::new(),
            cases: None,
        }
    }

    /// The text of the type that the simplified `call` builds.
    fn built_type(&self, call: &str) -> Option<String> {
        if let Some((shape, element)) =
            between(call, "VectorType::get(", ")").and_then(|it| it.split_once("},"))
        {
            let sizes: String =
                integers(&format!("{shape}}}"))?.iter().map(|it| format!("{it}x")).collect();
            return Some(format!("vector<{sizes}{}>", self.built_type(element)?));
        }
        if let Some(width) = between(call, "$_builder.getIntegerType(", ")") {
            let (width, is_signed) = width.split_once(',').unwrap_or((width, ""));
            let sign =
                [("true", "s"), ("false", "u")].into_iter().find(|it| is_signed.ends_with(it.0));
            return Some(format!("{}i{}", sign.map_or("", |it| it.1), integer(width)?));
        }
        let named = between(call, "$_builder.getType<", ">()")
            .or_else(|| call.strip_suffix("::get($_builder.getContext())"));
        if let Some(class) = named.or_else(|| between(call, "$_builder.get", "()")) {
            return match class {
                "IndexType" => Some("index".to_owned()),
                "NoneType" => Some("none".to_owned()),
                _ => match between(class, "I", "Type").and_then(integer) {
                    Some(width) => Some(format!("i{width}")),
                    None => float_keyword(class)
                        .or_else(|| Some(format!("!{}", self.member_called(class)?.0))),
                },
            };
        }
        // One parameter, as in `!llvm.ptr<3>` and `!pdl.range<value>`.
        let (class, argument) =
            between(call, "$_builder.getType<", ")").and_then(|it| it.split_once(">("))?;
        let (name, record) = self.member_called(class)?;
        let argument = integer(argument).filter(|_| record.arguments("parameters").count() == 1)?;
        let is_default = record
            .arguments("parameters")
            .all(|it| it.record.and_then(|it| integer(it.text("defaultValue"))) == Some(argument));
        Some(if is_default { format!("!{name}") } else { format!("!{name}<{argument}>") })
    }

    pub(super) fn attribute_constraint(&self, record: Record<'r>) -> Constraint {
        if record.is_a("Property") {
            return property_constraint(record);
        }
        let base = base_attribute(record);
        let class = record
            .chain("baseAttr")
            .find(|it| !it.is_anonymous())
            .map_or(base.class(), Record::name);
        let spelling = self.attribute_spelling(record);
        let cases = self.enumeration_in(record).filter(|_| !matches!(spelling, Spelling::Case(_)));
        Constraint {
            summary: record.text("summary").to_owned(),
            predicate: self.predicate(record),
            spelling,
            only: None,
            class: class.to_owned(),
            cases: cases.map(|it| enumeration(it, false)),
        }
    }

    fn attribute_spelling(&self, record: Record<'r>) -> Spelling {
        let (base, storage) = (base_attribute(record), simplified(record.text("storageType")));
        if base.is_a("EnumAttrInfo") {
            return Spelling::Case(enumeration(base, true));
        }
        match (storage.as_str(), self.value_type(record)) {
            _ if base.name() == "SymbolNameAttr" => Spelling::Symbol,
            ("IntegerAttr" | "FloatAttr" | "BoolAttr", Some(ty)) => Spelling::Number(ty),
            ("StringAttr", None) => Spelling::Whole,
            (class, _) => self.class_spelling(class).unwrap_or(Spelling::Whole),
        }
    }

    /// How a format writes an attribute of a simplified class, if that is anything special.
    pub(super) fn class_spelling(&self, class: &str) -> Option<Spelling> {
        Some(match class {
            "StringAttr" => Spelling::String,
            "ArrayAttr" => Spelling::Opening('['),
            "DictionaryAttr" => Spelling::Opening('{'),
            "SymbolRefAttr" | "FlatSymbolRefAttr" => Spelling::Opening('@'),
            "TypeAttr" => Spelling::Type,
            "DenseBoolArrayAttr" => Spelling::DenseArray("i1".to_owned()),
            _ => match between(class, "Dense", "ArrayAttr").filter(|it| !it.is_empty()) {
                Some(element) => Spelling::DenseArray(element.to_lowercase()),
                None => match self.member_called(class)? {
                    (name, record) if record.is_a("TypeDef") => Spelling::StrippedType(name),
                    (name, _) => Spelling::Stripped(name),
                },
            },
        })
    }

    fn value_type(&self, attribute: Record<'_>) -> Option<String> {
        self.built_type(&simplified(attribute.record("valueType")?.text("builderCall")))
    }

    /// The enumeration that an attribute is, or wraps.
    fn enumeration_in(&self, record: Record<'r>) -> Option<Record<'r>> {
        let base = base_attribute(record);
        base.record("enum").or(Some(base).filter(|it| it.is_a("EnumAttrInfo")))
    }

    /// The text of an attribute's default, if it has one that we understand.
    pub(super) fn default_text(&self, record: Record<'r>, spelling: &Spelling) -> Option<String> {
        let written = record.text("defaultValue").trim();
        let code = Some(simplified(written)).filter(|code| !code.is_empty())?;
        if let Some(info) = self.enumeration_in(record) {
            let (cases, value) = (enumeration(info, false), case_value(info, &code)?);
            let Spelling::Stripped(name) = spelling else {
                return Some(format!("{value} : i{}", cases.width));
            };
            let format = base_attribute(record).text("assemblyFormat").replace('`', " ");
            let (namespace, mnemonic) = name.split_once('.')?;
            return Some(format!(
                "#{namespace}<{mnemonic} {}>",
                format.replace("$value", &cases.text(value)?)
            ));
        }
        let list =
            |numbers: Vec<i64>| numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(", ");
        match (spelling, code.as_str()) {
            (Spelling::Number(_), "true" | "false") => Some(code),
            (Spelling::Number(ty), "{}") if !ty.contains('f') => Some(format!("0 : {ty}")),
            (Spelling::Number(ty), _) if ty.contains('f') => {
                code.trim_end_matches('f').parse::<f64>().ok().map(|it| format!("{it:.17e} : {ty}"))
            }
            (Spelling::Number(ty), _) => Some(format!("{} : {ty}", integer(&code)?)),
            // The name may be in another file, so `Batch::resolve_classes` fills it in.
            (Spelling::String, _) if code.ends_with(NAME_OF_CLASS) => Some(code),
            (Spelling::String, _) => between(written, "\"", "\"")
                .filter(|it| !it.contains(['"', '\\']))
                .map(|_| written.to_owned()),
            (Spelling::DenseArray(ty), "{}") => Some(format!("array<{ty}>")),
            (Spelling::DenseArray(ty), _) if ty.starts_with('i') => {
                Some(format!("array<{ty}: {}>", list(integers(&code)?)))
            }
            (Spelling::Opening('['), "{}") => Some("[]".to_owned()),
            (Spelling::Opening('{'), "{}") => Some("{}".to_owned()),
            _ => {
                let builder = simplified(record.text("constBuilderCall"));
                if let Some(class) = builder.strip_suffix("::get($_builder.getContext())") {
                    return Some(format!("#{}", self.member_called(class)?.0));
                }
                let ty = between(&builder, "DenseIntElementsAttr::get(RankedTensorType::get(", "")?;
                let element = ty.split_once("},")?.1.split_inclusive(')').next()?;
                let (element, values) =
                    (self.built_type(element)?, integers(&code).filter(|it| !it.is_empty())?);
                Some(format!(
                    "dense<[{}]> : tensor<{}x{element}>",
                    list(values.clone()),
                    values.len()
                ))
            }
        }
    }
}

/// What is left without `OptionalAttr`, `DefaultValuedAttr` and `ConfinedAttr`.
fn base_attribute(record: Record<'_>) -> Record<'_> {
    record.chain("baseAttr").last().unwrap_or(record)
}

/// A native property is written as any attribute that its C++ chooses.
fn property_constraint(record: Record<'_>) -> Constraint {
    let is_unit = record.name() == "UnitProp";
    Constraint {
        summary: record.text("summary").to_owned(),
        predicate: Predicate::Unknown,
        spelling: if is_unit { Spelling::Whole } else { Spelling::Cpp },
        only: None,
        class: if is_unit { "UnitProp" } else { "AnyAttr" }.to_owned(),
        cases: None,
    }
}

pub(super) fn enumeration(record: Record<'_>, is_quoted: bool) -> Enumeration {
    let case = |case: Record| Some((case.text("str").to_owned(), case.number("value")? as u64));
    let width =
        record.number("bitwidth").or_else(|| record.record("valueType")?.number("bitwidth"));
    let is_flags = record.is_a("BitEnumBase") || record.is_a("BitEnumAttr");
    Enumeration {
        width: width.and_then(|it| it.try_into().ok()).unwrap_or(32),
        cases: record.records("enumerants").filter_map(case).collect(),
        flags: is_flags.then(|| Flags {
            separator: record.text("separator").to_owned(),
            prints_groups: record.flag("printBitEnumPrimaryGroups"),
            is_quoted,
        }),
    }
}

/// The value of the case that simplified `code` names, such as `Kind::Add`.
pub(super) fn case_value(enumeration: Record<'_>, code: &str) -> Option<u64> {
    if code == "{}" || code.ends_with("()") {
        return Some(0);
    }
    let symbol = code.rsplit("::").next()?;
    let case = enumeration.records("enumerants").find(|case| case.text("symbol") == symbol)?;
    Some(case.number("value")? as u64)
}
