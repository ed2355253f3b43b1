//! Locations.

use std::ffi::c_void;

use super::parts;
use crate::ffi::*;
use crate::{Location, LocationKind, StringAttr, c_api};

c_api!(
    /// The unknown location.
    fn mlirLocationUnknownGet(context: MlirContext) -> MlirLocation {
        Location::unknown(context.get()?)
    }

    /// A point in a file.
    fn mlirLocationFileLineColGet(
        context: MlirContext,
        filename: MlirStringRef,
        line: u32,
        col: u32,
    ) -> MlirLocation {
        Location::file(StringAttr::new(context.get()?, filename.bytes()?), line, col)
    }

    /// A range in a file.
    fn mlirLocationFileLineColRangeGet(
        context: MlirContext,
        filename: MlirStringRef,
        start_line: u32,
        start_col: u32,
        end_line: u32,
        end_col: u32,
    ) -> MlirLocation {
        let file = StringAttr::new(context.get()?, filename.bytes()?);
        Location::range(file, (start_line, start_col), (end_line, end_col))
    }

    /// Whether a location is a point or a range in a file.
    fn mlirLocationIsAFileLineColRange(location: MlirLocation) -> bool {
        matches!(location.get()?.kind(), LocationKind::File { .. })
    }

    /// The file of a point or range.
    fn mlirLocationFileLineColRangeGetFilename(location: MlirLocation) -> MlirIdentifier {
        parts!(location, "a place in a file", LocationKind::File { file, .. } => file)
    }

    /// The line where a point or range starts.
    fn mlirLocationFileLineColRangeGetStartLine(location: MlirLocation) -> i32 {
        parts!(location, "a place in a file", LocationKind::File { line, .. } => line as i32)
    }

    /// The column where a point or range starts.
    fn mlirLocationFileLineColRangeGetStartColumn(location: MlirLocation) -> i32 {
        parts!(location, "a place in a file", LocationKind::File { column, .. } => column as i32)
    }

    /// The line where a point or range ends.
    fn mlirLocationFileLineColRangeGetEndLine(location: MlirLocation) -> i32 {
        parts!(location, "a place in a file", LocationKind::File { end_line, .. } => end_line as i32)
    }

    /// The column where a point or range ends.
    fn mlirLocationFileLineColRangeGetEndColumn(location: MlirLocation) -> i32 {
        parts!(location, "a place in a file", LocationKind::File { end_column, .. } => end_column as i32)
    }

    /// A location within a call.
    fn mlirLocationCallSiteGet(callee: MlirLocation, caller: MlirLocation) -> MlirLocation {
        Location::call_site(callee.get()?, caller.get()?)?
    }

    /// Whether a location is a call site.
    fn mlirLocationIsACallSite(location: MlirLocation) -> bool {
        matches!(location.get()?.kind(), LocationKind::CallSite { .. })
    }

    /// The inner end of a call site.
    fn mlirLocationCallSiteGetCallee(location: MlirLocation) -> MlirLocation {
        parts!(location, "a call site", LocationKind::CallSite { callee, .. } => callee)
    }

    /// The outer end of a call site.
    fn mlirLocationCallSiteGetCaller(location: MlirLocation) -> MlirLocation {
        parts!(location, "a call site", LocationKind::CallSite { caller, .. } => caller)
    }

    /// Several locations as one. `metadata` may be null.
    fn mlirLocationFusedGet(
        ctx: MlirContext,
        nLocations: isize,
        locations: *const MlirLocation,
        metadata: MlirAttribute,
    ) -> MlirLocation {
        Location::fused(ctx.get()?, &each(locations, nLocations)?, metadata.optional())?
    }

    /// Whether a location is made of several.
    fn mlirLocationIsAFused(location: MlirLocation) -> bool {
        matches!(location.get()?.kind(), LocationKind::Fused { .. })
    }

    /// A location under a name. `childLoc` may be null.
    fn mlirLocationNameGet(
        context: MlirContext,
        name: MlirStringRef,
        childLoc: MlirLocation,
    ) -> MlirLocation {
        let context = context.get()?;
        let child = childLoc.optional().unwrap_or_else(|| Location::unknown(context));
        Location::named(StringAttr::new(context, name.bytes()?), child)?
    }

    /// Whether a location is a name.
    fn mlirLocationIsAName(location: MlirLocation) -> bool {
        matches!(location.get()?.kind(), LocationKind::Name { .. })
    }

    /// The name of a named location.
    fn mlirLocationNameGetName(location: MlirLocation) -> MlirIdentifier {
        parts!(location, "a named location", LocationKind::Name { name, .. } => name)
    }

    /// The location under a name.
    fn mlirLocationNameGetChildLoc(location: MlirLocation) -> MlirLocation {
        parts!(location, "a named location", LocationKind::Name { child, .. } => child)
    }

    /// A location as an attribute.
    fn mlirLocationGetAttribute(location: MlirLocation) -> MlirAttribute {
        location.get()?.to_attribute()
    }

    /// An attribute as a location. Null if it is not one.
    fn mlirLocationFromAttribute(attribute: MlirAttribute) -> MlirLocation {
        attribute.get()?.as_location()
    }

    /// The context of a location.
    fn mlirLocationGetContext(location: MlirLocation) -> MlirContext {
        location.get()?.context()
    }

    /// Whether two locations are the same.
    fn mlirLocationEqual(l1: MlirLocation, l2: MlirLocation) -> bool {
        l1.ptr == l2.ptr
    }

    /// Prints a location.
    fn mlirLocationPrint(
        location: MlirLocation,
        callback: MlirStringCallback,
        userData: *mut c_void,
    ) {
        Sink::new(callback, userData)?.send(location.get()?.to_string())
    }
);
