//! From the records of types and attributes to their definitions.

use super::constraints::{Importer, case_value, enumeration};
use super::cpp::{between, integer, simplified};
use super::records::{Argument, Record};
use super::traits::flattened;
use crate::tablegen::parametric::fault_in;
use crate::tablegen::schema::{Arity, Parameter, Parametric};
use crate::tablegen::spelling::Spelling;

impl<'r> Importer<'r> {
    /// Fails, with a few words on why, if its text cannot be read without C++.
    pub(super) fn member(&self, record: Record<'r>, name: String) -> Result<Parametric, String> {
        let dialect = record.record("dialect");
        if record.flag("hasCustomAssemblyFormat") {
            return Err("a parser in C++".to_owned());
        }
        let namespace = simplified(dialect.map_or("", |it| it.text("cppNamespace")));
        let member = Parametric {
            name,
            parameters: record
                .arguments("parameters")
                .map(|it| self.parameter(&it, &namespace))
                .collect(),
            format: record.text("assemblyFormat").split_whitespace().collect::<Vec<_>>().join(" "),
            has_alias: record.flag("genMnemonicAlias"),
            is_layout: flattened(record)
                .iter()
                .any(|it| it.text("cppInterfaceName") == "MemRefLayoutAttrInterface"),
        };
        match fault_in(&member) {
            Some(_) => Err("a part of its format in C++".to_owned()),
            None => Ok(member),
        }
    }

    fn parameter(&self, argument: &Argument<'r>, namespace: &str) -> Parameter {
        let field = |name| argument.record.map_or("", |record| record.text(name));
        let ty =
            simplified(if argument.record.is_some() { field("cppType") } else { argument.text });
        let (default, name) = (simplified(field("defaultValue")), argument.name.to_owned());
        let (mut arity, element) =
            match (between(&ty, "ArrayRef<", ">"), between(&ty, "std::optional<", ">")) {
                (Some(element), _) => (Arity::Variadic, element),
                (_, Some(element)) => (Arity::Optional, element),
                _ => (Arity::Single, &*ty),
            };
        // A class may be named from inside the namespace of its dialect.
        let classes = [format!("{namespace}::{element}"), element.to_owned()];
        let info = classes.iter().find_map(|class| self.enumeration_called(class));
        let is_special = argument.record.is_some_and(|it| it.is_a("AttributeSelfTypeParameter"));
        let spelling = match info {
            Some(info) if argument.record.is_some_and(|it| it.is_a("EnumParameter")) => {
                let is_usual = simplified(field("printer")).starts_with("$_printer<<stringify")
                    || field("printer").is_empty();
                let is_quoted = field("printer").is_empty() && info.flag("printBitEnumQuoted");
                if is_usual { Spelling::Case(enumeration(info, is_quoted)) } else { Spelling::Cpp }
            }
            _ if is_special || !field("parser").is_empty() => Spelling::Cpp,
            Some(info) => Spelling::Case(enumeration(info, info.flag("printBitEnumQuoted"))),
            None => scalar_spelling(element)
                .or_else(|| classes.iter().find_map(|it| self.class_spelling(it)))
                .unwrap_or(match element {
                    "Attribute"
                    | "IntegerAttr"
                    | "BoolAttr"
                    | "FloatAttr"
                    | "AffineMapAttr"
                    | "DenseIntElementsAttr"
                    | "DenseElementsAttr"
                    | "DistinctAttr" => Spelling::Whole,
                    "Type" | "MemRefType" | "VectorType" | "RankedTensorType" | "FunctionType" => {
                        Spelling::Type
                    }
                    _ => Spelling::Cpp,
                }),
        };
        // If that member is kept as text, only angle brackets can tell where it ends.
        let has_no_end = |(_, member): (_, Record)| {
            !member.is_a("EnumAttr")
                && member.arguments("parameters").next().is_some()
                && !member.text("assemblyFormat").trim_start().starts_with("`<`")
        };
        let member = classes.iter().find_map(|class| self.member_called(class));
        let spelling = if member.is_some_and(has_no_end) { Spelling::Cpp } else { spelling };
        if default.is_empty() {
            return Parameter { name, spelling, arity, default: None };
        }
        let is_zero = default == "{}" || default.ends_with("()");
        let value = match (&spelling, info) {
            _ if arity != Arity::Single => None,
            (Spelling::Case(cases), Some(info)) => case_value(info, &default)
                .filter(|&it| cases.text(it).is_some())
                .map(|it| format!("{it} : i{}", cases.width)),
            (Spelling::Number(_), _) if matches!(&*default, "true" | "false") => Some(default),
            (Spelling::Number(ty), _) => {
                integer(&default).or(is_zero.then_some(0)).map(|it| format!("{it} : {ty}"))
            }
            (Spelling::String, _) if element == "StringRef" && (is_zero || default == "\"\"") => {
                Some("\"\"".to_owned())
            }
            _ => None,
        };
        // Where the default is null, or is not understood, the parameter is there or not.
        if value.is_none() && arity == Arity::Single {
            arity = Arity::Optional;
        }
        Parameter { name, spelling, arity, default: Some(value.unwrap_or_else(|| "[]".to_owned())) }
    }
}

fn scalar_spelling(ty: &str) -> Option<Spelling> {
    let number = match ty {
        "StringRef" | "std::string" => return Some(Spelling::String),
        "bool" => "i1",
        "int" | "int32_t" => "si32",
        "int64_t" => "si64",
        "unsigned" | "uint32_t" => "ui32",
        "uint64_t" => "ui64",
        _ => return None,
    };
    Some(Spelling::Number(number.to_owned()))
}
