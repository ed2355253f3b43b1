//! All attributes, and the builtin ones that hold no elements.

use std::ffi::c_void;
use std::io::{Write, stderr};

use super::{checked, not_a, parts};
use crate::ffi::*;
use crate::{
    Attribute, AttributeKind, Dictionary, IntegerValue, Printer, Signedness, StringAttr, Type,
    TypeKind, c_api, parse_attribute,
};

/// Not `to_string`, since the body of an opaque attribute may hold any bytes.
fn text_of(attribute: Attribute<'_>) -> Vec<u8> {
    let mut printer = Printer::default();
    printer.attribute(attribute);
    printer.into_bytes()
}

/// The bits of a number that fits in 64, as signed or as unsigned.
#[inline]
fn word_of(value: IntegerValue<'_>) -> Outcome<u64> {
    match matches!(value, IntegerValue::Small(_)) || u64::try_from(value.to_big()).is_ok() {
        true => Ok(value.low_bits()),
        false => {
            Err(misuse("the integer needs more than 64 bits; read it with mlirAttributePrint"))
        }
    }
}

c_api!(
    /// The handle that names no attribute.
    fn mlirAttributeGetNull() -> MlirAttribute {
        MlirAttribute::default()
    }

    /// Parses an attribute. Null if that fails.
    fn mlirAttributeParseGet(context: MlirContext, attr: MlirStringRef) -> MlirAttribute {
        parse_attribute(context.get()?, crate::Source::new("-", attr.bytes()?))?
    }

    /// The context of an attribute.
    fn mlirAttributeGetContext(attribute: MlirAttribute) -> MlirContext {
        attribute.get()?.context()
    }

    /// The type of the value that an attribute stands for, or `none`.
    fn mlirAttributeGetType(attribute: MlirAttribute) -> MlirType {
        let attribute = attribute.get()?;
        attribute.ty().unwrap_or_else(|| Type::none(attribute.context()))
    }

    /// The dialect that declares an attribute.
    fn mlirAttributeGetDialect(attribute: MlirAttribute) -> MlirDialect {
        attribute.get()?.name().dialect()?
    }

    /// Whether two attributes are the same.
    fn mlirAttributeEqual(a1: MlirAttribute, a2: MlirAttribute) -> bool {
        a1.ptr == a2.ptr
    }

    /// Prints an attribute.
    fn mlirAttributePrint(
        attr: MlirAttribute,
        callback: MlirStringCallback,
        userData: *mut c_void,
    ) {
        Sink::new(callback, userData)?.send(text_of(attr.get()?))
    }

    /// Prints an attribute and a newline to standard error.
    fn mlirAttributeDump(attr: MlirAttribute) {
        writeln!(stderr(), "{}", attr.get()?)?
    }

    /// Pairs a name with an attribute.
    fn mlirNamedAttributeGet(name: MlirIdentifier, attr: MlirAttribute) -> MlirNamedAttribute {
        MlirNamedAttribute { name, attribute: attr }
    }

    /// Whether an attribute is a location.
    fn mlirAttributeIsALocation(attr: MlirAttribute) -> bool {
        attr.get()?.as_location().is_some()
    }

    /// Whether an attribute is `[..]`.
    fn mlirAttributeIsAArray(attr: MlirAttribute) -> bool {
        attr.get()?.as_array().is_some()
    }

    /// `[elements]`.
    fn mlirArrayAttrGet(
        ctx: MlirContext,
        numElements: isize,
        elements: *const MlirAttribute,
    ) -> MlirAttribute {
        Attribute::array(ctx.get()?, &each(elements, numElements)?)?
    }

    /// How many elements an array has.
    fn mlirArrayAttrGetNumElements(attr: MlirAttribute) -> isize {
        parts!(attr, "an array", AttributeKind::Array(elements) => elements.len())
    }

    /// One of the elements of an array.
    fn mlirArrayAttrGetElement(attr: MlirAttribute, pos: isize) -> MlirAttribute {
        parts!(attr, "an array", AttributeKind::Array(elements) => item_at(elements, pos)?)
    }

    /// Whether an attribute is `{..}`.
    fn mlirAttributeIsADictionary(attr: MlirAttribute) -> bool {
        attr.get()?.as_dictionary().is_some()
    }

    /// A dictionary of entries in any order.
    fn mlirDictionaryAttrGet(
        ctx: MlirContext,
        numElements: isize,
        elements: *const MlirNamedAttribute,
    ) -> MlirAttribute {
        Dictionary::new(ctx.get()?, &each(elements, numElements)?)?
    }

    /// How many entries a dictionary has.
    fn mlirDictionaryAttrGetNumElements(attr: MlirAttribute) -> isize {
        parts!(attr, "a dictionary", AttributeKind::Dictionary(entries) => entries.len())
    }

    /// One of the entries of a dictionary, in order of name.
    fn mlirDictionaryAttrGetElement(attr: MlirAttribute, pos: isize) -> MlirNamedAttribute {
        parts!(attr, "a dictionary", AttributeKind::Dictionary(entries) => item_at(entries, pos)?)
    }

    /// The value under a name, or null.
    fn mlirDictionaryAttrGetElementByName(
        attr: MlirAttribute,
        name: MlirStringRef,
    ) -> MlirAttribute {
        let attribute = attr.get()?;
        attribute
            .as_dictionary()
            .ok_or_else(|| not_a("a dictionary", &attribute))?
            .get(name.bytes()?)
    }

    /// Whether an attribute is a floating-point number.
    fn mlirAttributeIsAFloat(attr: MlirAttribute) -> bool {
        attr.get()?.as_float().is_some()
    }

    /// The value of a floating-point type that is nearest to `value`, if the type can hold that.
    fn mlirFloatAttrDoubleGet(ctx: MlirContext, r#type: MlirType, value: f64) -> MlirAttribute {
        Attribute::float(r#type.get()?, value)?
    }

    /// Like `mlirFloatAttrDoubleGet`, and reports a mistake at `loc`.
    fn mlirFloatAttrDoubleGetChecked(
        loc: MlirLocation,
        r#type: MlirType,
        value: f64,
    ) -> MlirAttribute {
        checked(Attribute::float(r#type.get()?, value), loc)?
    }

    /// A floating-point number, rounded to a double.
    fn mlirFloatAttrGetValueDouble(attr: MlirAttribute) -> f64 {
        parts!(attr, "a floating-point number", AttributeKind::Float { value, .. } => value.to_f64())
    }

    /// Whether an attribute is an integer, an index or a boolean.
    fn mlirAttributeIsAInteger(attr: MlirAttribute) -> bool {
        attr.get()?.as_integer().is_some()
    }

    /// `value : type`, if the type holds the value. An unsigned type of 64 bits or more reads it as
    /// unsigned.
    fn mlirIntegerAttrGet(r#type: MlirType, value: i64) -> MlirAttribute {
        let ty = r#type.get()?;
        match ty.kind() {
            TypeKind::Integer { width: 64.., signedness: Signedness::Unsigned } if value < 0 => {
                Attribute::big_integer(ty, &(value as u64).into())?
            }
            _ => Attribute::integer(ty, value)?,
        }
    }

    /// A signless integer or an index, read as signed. One that needs more than 64 bits is
    /// reported.
    fn mlirIntegerAttrGetValueInt(attr: MlirAttribute) -> i64 {
        parts!(attr, "an integer", AttributeKind::Integer { value, .. } => word_of(value)? as i64)
    }

    /// A signed integer. One that needs more than 64 bits is reported.
    fn mlirIntegerAttrGetValueSInt(attr: MlirAttribute) -> i64 {
        mlirIntegerAttrGetValueInt(attr)
    }

    /// An integer, read as unsigned. One that needs more than 64 bits is reported.
    fn mlirIntegerAttrGetValueUInt(attr: MlirAttribute) -> u64 {
        let (bits, width) = parts!(attr, "an integer", AttributeKind::Integer { ty, value } => (word_of(value)?, ty.bit_width()));
        bits & !u64::MAX.unbounded_shl(width.unwrap_or(64))
    }

    /// Whether an attribute is `true` or `false`.
    fn mlirAttributeIsABool(attr: MlirAttribute) -> bool {
        attr.get()?.as_bool().is_some()
    }

    /// `true` unless `value` is zero.
    fn mlirBoolAttrGet(ctx: MlirContext, value: i32) -> MlirAttribute {
        Attribute::bool(ctx.get()?, value != 0)
    }

    /// The value of a boolean.
    fn mlirBoolAttrGetValue(attr: MlirAttribute) -> bool {
        let attribute = attr.get()?;
        attribute.as_bool().ok_or_else(|| not_a("a boolean", &attribute))?
    }

    /// Whether an attribute is a string.
    fn mlirAttributeIsAString(attr: MlirAttribute) -> bool {
        attr.get()?.as_string().is_some()
    }

    /// A string of any bytes.
    fn mlirStringAttrGet(ctx: MlirContext, str: MlirStringRef) -> MlirAttribute {
        Attribute::string(ctx.get()?, str.bytes()?)
    }

    /// `"str" : type`.
    fn mlirStringAttrTypedGet(r#type: MlirType, str: MlirStringRef) -> MlirAttribute {
        Attribute::typed_string(str.bytes()?, r#type.get()?)?
    }

    /// The bytes of a string, which live as long as its context.
    fn mlirStringAttrGetValue(attr: MlirAttribute) -> MlirStringRef {
        parts!(attr, "a string", AttributeKind::String { bytes, .. } => bytes)
    }

    /// Whether an attribute refers to a symbol.
    fn mlirAttributeIsASymbolRef(attr: MlirAttribute) -> bool {
        matches!(attr.get()?.kind(), AttributeKind::SymbolRef { .. })
    }

    /// `@symbol::@references`, each of which is a flat reference.
    fn mlirSymbolRefAttrGet(
        ctx: MlirContext,
        symbol: MlirStringRef,
        numReferences: isize,
        references: *const MlirAttribute,
    ) -> MlirAttribute {
        let name = |part: &Attribute<'static>| {
            part.as_flat_symbol_ref().ok_or_else(|| not_a("a flat reference", part))
        };
        let nested =
            each(references, numReferences)?.iter().map(name).collect::<Outcome<Vec<_>>>()?;
        Attribute::symbol_ref(StringAttr::new(ctx.get()?, symbol.bytes()?), &nested)?
    }

    /// The first name in a reference.
    fn mlirSymbolRefAttrGetRootReference(attr: MlirAttribute) -> MlirStringRef {
        parts!(attr, "a reference", AttributeKind::SymbolRef { root, .. } => root.as_bytes())
    }

    /// The last name in a reference.
    fn mlirSymbolRefAttrGetLeafReference(attr: MlirAttribute) -> MlirStringRef {
        parts!(attr, "a reference", AttributeKind::SymbolRef { root, nested } => nested.last().unwrap_or(&root).as_bytes())
    }

    /// How many names follow the first in a reference.
    fn mlirSymbolRefAttrGetNumNestedReferences(attr: MlirAttribute) -> isize {
        parts!(attr, "a reference", AttributeKind::SymbolRef { nested, .. } => nested.len())
    }

    /// One of the names that follow the first, as a flat reference.
    fn mlirSymbolRefAttrGetNestedReference(attr: MlirAttribute, pos: isize) -> MlirAttribute {
        let nested = parts!(attr, "a reference", AttributeKind::SymbolRef { nested, .. } => nested);
        Attribute::symbol_ref(item_at(nested, pos)?, &[])?
    }

    /// Whether an attribute is `@name`, with nothing nested.
    fn mlirAttributeIsAFlatSymbolRef(attr: MlirAttribute) -> bool {
        attr.get()?.as_flat_symbol_ref().is_some()
    }

    /// `@symbol`.
    fn mlirFlatSymbolRefAttrGet(ctx: MlirContext, symbol: MlirStringRef) -> MlirAttribute {
        Attribute::symbol_ref(StringAttr::new(ctx.get()?, symbol.bytes()?), &[])?
    }

    /// The name in a flat reference.
    fn mlirFlatSymbolRefAttrGetValue(attr: MlirAttribute) -> MlirStringRef {
        parts!(attr, "a flat reference", AttributeKind::SymbolRef { root, nested: [] } => root.as_bytes())
    }

    /// Whether an attribute holds a type.
    fn mlirAttributeIsAType(attr: MlirAttribute) -> bool {
        attr.get()?.as_type().is_some()
    }

    /// A type as an attribute.
    fn mlirTypeAttrGet(r#type: MlirType) -> MlirAttribute {
        Attribute::from_type(r#type.get()?)?
    }

    /// The type that an attribute holds.
    fn mlirTypeAttrGetValue(attr: MlirAttribute) -> MlirType {
        parts!(attr, "a type attribute", AttributeKind::Type(ty) => ty)
    }

    /// Whether an attribute is `unit`.
    fn mlirAttributeIsAUnit(attr: MlirAttribute) -> bool {
        attr.get()?.is_unit()
    }

    /// `unit`.
    fn mlirUnitAttrGet(ctx: MlirContext) -> MlirAttribute {
        Attribute::unit(ctx.get()?)
    }

    /// Whether an attribute is `strided<..>`.
    fn mlirAttributeIsAStridedLayout(attr: MlirAttribute) -> bool {
        matches!(attr.get()?.kind(), AttributeKind::Strided { .. })
    }

    /// `strided<[strides], offset: offset>`.
    fn mlirStridedLayoutAttrGet(
        ctx: MlirContext,
        offset: i64,
        numStrides: isize,
        strides: *const i64,
    ) -> MlirAttribute {
        Attribute::strided(ctx.get()?, offset, items(strides, numStrides)?)
    }

    /// The offset of a strided layout.
    fn mlirStridedLayoutAttrGetOffset(attr: MlirAttribute) -> i64 {
        parts!(attr, "a strided layout", AttributeKind::Strided { offset, .. } => offset)
    }

    /// How many strides a strided layout has.
    fn mlirStridedLayoutAttrGetNumStrides(attr: MlirAttribute) -> isize {
        parts!(attr, "a strided layout", AttributeKind::Strided { strides, .. } => strides.len())
    }

    /// One of the strides of a strided layout.
    fn mlirStridedLayoutAttrGetStride(attr: MlirAttribute, pos: isize) -> i64 {
        parts!(attr, "a strided layout", AttributeKind::Strided { strides, .. } => item_at(strides, pos)?)
    }
);
