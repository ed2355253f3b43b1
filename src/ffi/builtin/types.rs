//! All types, and the builtin ones that are neither shaped nor floating-point.

use std::ffi::c_void;
use std::io::{Write, stderr};

use super::parts;
use crate::ffi::*;
use crate::{Printer, Signedness, Type, TypeKind, c_api, parse_type};

/// Not `to_string`, since the body of an opaque type may hold any bytes.
fn text_of(ty: Type<'_>) -> Vec<u8> {
    let mut printer = Printer::default();
    printer.ty(ty);
    printer.into_bytes()
}

c_api!(
    /// Parses a type. Null if that fails.
    fn mlirTypeParseGet(context: MlirContext, r#type: MlirStringRef) -> MlirType {
        parse_type(context.get()?, crate::Source::new("-", r#type.bytes()?))?
    }

    /// The context of a type.
    fn mlirTypeGetContext(r#type: MlirType) -> MlirContext {
        r#type.get()?.context()
    }

    /// The dialect that declares a type.
    fn mlirTypeGetDialect(r#type: MlirType) -> MlirDialect {
        r#type.get()?.name().dialect()?
    }

    /// Whether two types are the same.
    fn mlirTypeEqual(t1: MlirType, t2: MlirType) -> bool {
        t1.ptr == t2.ptr
    }

    /// Prints a type.
    fn mlirTypePrint(r#type: MlirType, callback: MlirStringCallback, userData: *mut c_void) {
        Sink::new(callback, userData)?.send(text_of(r#type.get()?))
    }

    /// Prints a type and a newline to standard error.
    fn mlirTypeDump(r#type: MlirType) {
        writeln!(stderr(), "{}", r#type.get()?)?
    }

    /// Whether a type is an integer of any signedness.
    #[quick(r#type.optional()?.is_integer())]
    fn mlirTypeIsAInteger(r#type: MlirType) -> bool {
        r#type.get()?.is_integer()
    }

    /// `iN`.
    fn mlirIntegerTypeGet(ctx: MlirContext, bitwidth: u32) -> MlirType {
        Type::integer(ctx.get()?, bitwidth)?
    }

    /// `siN`.
    fn mlirIntegerTypeSignedGet(ctx: MlirContext, bitwidth: u32) -> MlirType {
        Type::integer_with(ctx.get()?, bitwidth, Signedness::Signed)?
    }

    /// `uiN`.
    fn mlirIntegerTypeUnsignedGet(ctx: MlirContext, bitwidth: u32) -> MlirType {
        Type::integer_with(ctx.get()?, bitwidth, Signedness::Unsigned)?
    }

    /// The bits in an integer type.
    fn mlirIntegerTypeGetWidth(r#type: MlirType) -> u32 {
        parts!(r#type, "an integer type", TypeKind::Integer { width, .. } => width)
    }

    /// Whether an integer type is `iN`.
    fn mlirIntegerTypeIsSignless(r#type: MlirType) -> bool {
        parts!(r#type, "an integer type", TypeKind::Integer { signedness, .. } => signedness == Signedness::Signless)
    }

    /// Whether an integer type is `siN`.
    fn mlirIntegerTypeIsSigned(r#type: MlirType) -> bool {
        parts!(r#type, "an integer type", TypeKind::Integer { signedness, .. } => signedness == Signedness::Signed)
    }

    /// Whether an integer type is `uiN`.
    fn mlirIntegerTypeIsUnsigned(r#type: MlirType) -> bool {
        parts!(r#type, "an integer type", TypeKind::Integer { signedness, .. } => signedness == Signedness::Unsigned)
    }

    /// Whether a type is `index`.
    #[quick(r#type.optional()?.is_index())]
    fn mlirTypeIsAIndex(r#type: MlirType) -> bool {
        r#type.get()?.is_index()
    }

    /// `index`.
    fn mlirIndexTypeGet(ctx: MlirContext) -> MlirType {
        Type::index(ctx.get()?)
    }

    /// Whether a type is `none`.
    fn mlirTypeIsANone(r#type: MlirType) -> bool {
        r#type.get()?.kind() == TypeKind::None
    }

    /// `none`.
    fn mlirNoneTypeGet(ctx: MlirContext) -> MlirType {
        Type::none(ctx.get()?)
    }

    /// Whether a type is `complex<..>`.
    fn mlirTypeIsAComplex(r#type: MlirType) -> bool {
        matches!(r#type.get()?.kind(), TypeKind::Complex(_))
    }

    /// `complex<elementType>`.
    fn mlirComplexTypeGet(elementType: MlirType) -> MlirType {
        Type::complex(elementType.get()?)?
    }

    /// The type of each part of a complex number.
    fn mlirComplexTypeGetElementType(r#type: MlirType) -> MlirType {
        parts!(r#type, "a complex type", TypeKind::Complex(element) => element)
    }

    /// Whether a type is `tuple<..>`.
    fn mlirTypeIsATuple(r#type: MlirType) -> bool {
        matches!(r#type.get()?.kind(), TypeKind::Tuple(_))
    }

    /// `tuple<elements>`.
    fn mlirTupleTypeGet(
        ctx: MlirContext,
        numElements: isize,
        elements: *const MlirType,
    ) -> MlirType {
        Type::tuple(ctx.get()?, &each(elements, numElements)?)?
    }

    /// How many types a tuple has.
    fn mlirTupleTypeGetNumTypes(r#type: MlirType) -> isize {
        parts!(r#type, "a tuple type", TypeKind::Tuple(types) => types.len())
    }

    /// One of the types of a tuple.
    fn mlirTupleTypeGetType(r#type: MlirType, pos: isize) -> MlirType {
        parts!(r#type, "a tuple type", TypeKind::Tuple(types) => item_at(types, pos)?)
    }

    /// Whether a type is that of a function.
    fn mlirTypeIsAFunction(r#type: MlirType) -> bool {
        r#type.get()?.as_function().is_some()
    }

    /// `(inputs) -> results`.
    fn mlirFunctionTypeGet(
        ctx: MlirContext,
        numInputs: isize,
        inputs: *const MlirType,
        numResults: isize,
        results: *const MlirType,
    ) -> MlirType {
        Type::function(ctx.get()?, &each(inputs, numInputs)?, &each(results, numResults)?)?
    }

    /// How many inputs a function type has.
    fn mlirFunctionTypeGetNumInputs(r#type: MlirType) -> isize {
        parts!(r#type, "a function type", TypeKind::Function { inputs, .. } => inputs.len())
    }

    /// How many results a function type has.
    fn mlirFunctionTypeGetNumResults(r#type: MlirType) -> isize {
        parts!(r#type, "a function type", TypeKind::Function { results, .. } => results.len())
    }

    /// One of the inputs of a function type.
    fn mlirFunctionTypeGetInput(r#type: MlirType, pos: isize) -> MlirType {
        parts!(r#type, "a function type", TypeKind::Function { inputs, .. } => item_at(inputs, pos)?)
    }

    /// One of the results of a function type.
    fn mlirFunctionTypeGetResult(r#type: MlirType, pos: isize) -> MlirType {
        parts!(r#type, "a function type", TypeKind::Function { results, .. } => item_at(results, pos)?)
    }

    /// Whether a type is of no registered dialect, and is kept as its text.
    fn mlirTypeIsAOpaque(r#type: MlirType) -> bool {
        matches!(r#type.get()?.kind(), TypeKind::Opaque(_))
    }

    /// The namespace of an opaque type.
    fn mlirOpaqueTypeGetDialectNamespace(r#type: MlirType) -> MlirStringRef {
        parts!(r#type, "an opaque type", TypeKind::Opaque(text) => text.dialect.as_bytes())
    }

    /// What follows the namespace of an opaque type.
    fn mlirOpaqueTypeGetData(r#type: MlirType) -> MlirStringRef {
        parts!(r#type, "an opaque type", TypeKind::Opaque(text) => text.body)
    }
);
