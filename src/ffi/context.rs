//! What can be asked of a context and its dialects, from a plugin too.

use std::ffi::c_char;

use super::*;
use crate::{Attribute, AttributeKind, Diagnostic, StringAttr, c_api};

c_api!(
    /// Whether two handles are the same context.
    fn mlirContextEqual(ctx1: MlirContext, ctx2: MlirContext) -> bool {
        ctx1.ptr == ctx2.ptr
    }

    /// Whether the IR may name dialects that are not registered.
    fn mlirContextGetAllowUnregisteredDialects(context: MlirContext) -> bool {
        context.get()?.allows_unregistered_dialects()
    }

    /// The dialect of a namespace, loaded first if need be. Null, with no diagnostic, if none is
    /// registered.
    #[quick(context.optional()?.loaded_by_name(name.ascii()?)?)]
    fn mlirContextGetOrLoadDialect(context: MlirContext, name: MlirStringRef) -> MlirDialect {
        context.get()?.find_dialect(name.text()?)?
    }

    /// Whether a registered dialect declares an operation. Unlike in MLIR, asking loads that
    /// dialect.
    #[quick(context.optional()?.is_known_to_be_registered(name.present()?)?)]
    fn mlirContextIsRegisteredOperation(context: MlirContext, name: MlirStringRef) -> bool {
        context.get()?.is_registered_operation(name.text()?)?
    }

    /// The context that loaded a dialect.
    fn mlirDialectGetContext(dialect: MlirDialect) -> MlirContext {
        dialect.get()?.context()
    }

    /// Whether two handles are the same dialect of the same context.
    fn mlirDialectEqual(dialect1: MlirDialect, dialect2: MlirDialect) -> bool {
        dialect1.ptr == dialect2.ptr
    }

    /// The prefix of a dialect's names.
    fn mlirDialectGetNamespace(dialect: MlirDialect) -> MlirStringRef {
        let dialect = dialect.get()?;
        StringAttr::new(dialect.context(), dialect.namespace()).as_bytes()
    }

    /// Interns a string.
    fn mlirIdentifierGet(context: MlirContext, str: MlirStringRef) -> MlirIdentifier {
        StringAttr::new(context.get()?, str.bytes()?)
    }

    /// The context that interned an identifier.
    fn mlirIdentifierGetContext(ident: MlirIdentifier) -> MlirContext {
        ident.get()?.context()
    }

    /// Whether two identifiers are the same.
    fn mlirIdentifierEqual(ident: MlirIdentifier, other: MlirIdentifier) -> bool {
        ident.ptr == other.ptr
    }

    /// The text of an identifier, which lives as long as its context.
    #[quick(match Attribute::from(ident.optional()?).kind() {
        AttributeKind::String { bytes, .. } => bytes,
        _ => return None,
    })]
    fn mlirIdentifierStr(ident: MlirIdentifier) -> MlirStringRef {
        ident.get()?.as_bytes()
    }

    /// Reports an error to the context of `location`.
    fn mlirEmitError(location: MlirLocation, message: *const c_char) {
        let (location, message) =
            (location.get()?, mlirStringRefCreateFromCString(message).bytes()?);
        location
            .context()
            .emit(Diagnostic::error(String::from_utf8_lossy(message)).at_location(location));
    }
);
