//! The attributes of an operation.

use crate::ffi::*;
use crate::ir::operation::edit::attributes::is_inherent;
use crate::{Attribute, Dictionary, Op, c_api};

/// Whether the definition of `op` names the attribute `name`, set or not.
fn declares(op: Op<'_, '_>, name: &[u8]) -> Outcome<bool> {
    Ok(is_inherent(op.declared_attributes()?, name))
}

/// Sets or removes a discardable attribute, and says whether there was one.
unsafe fn change_discardable(
    op: MlirOperation,
    name: &[u8],
    value: Option<Attribute<'static>>,
) -> Outcome<bool> {
    // SAFETY: the C API's contract.
    let (mut module, op) = unsafe { (op.edit()?, op.get()?) };
    let old = op.attribute_dictionary().unwrap_or_else(|| Dictionary::empty(context_of(op)));
    let new = value.map_or_else(|| Ok(old.without(name)), |value| old.with(name, value))?;
    module.set_attributes(op.id(), Some(new))?;
    Ok(old.get(name).is_some())
}

c_api!(
    /// How many attributes an operation has, inherent and discardable.
    fn mlirOperationGetNumAttributes(op: MlirOperation) -> isize {
        let op = op.get()?;
        op.inherent_attributes().len() + op.discardable_attributes().len()
    }

    /// One of the attributes of an operation, in order of name.
    fn mlirOperationGetAttribute(op: MlirOperation, pos: isize) -> MlirNamedAttribute {
        let (count, op) = (mlirOperationGetNumAttributes(op), op.get()?);
        match op.inherent_attributes() {
            [] => item_at(op.discardable_attributes(), pos)?,
            _ => nth(pos, count as usize, |index| op.attributes().nth(index))?,
        }
    }

    /// The inherent or discardable attribute of a name, or null.
    fn mlirOperationGetAttributeByName(op: MlirOperation, name: MlirStringRef) -> MlirAttribute {
        op.get()?.attribute(name.text()?)
    }

    /// Sets the inherent or discardable attribute of a name.
    fn mlirOperationSetAttributeByName(
        op: MlirOperation,
        name: MlirStringRef,
        attr: MlirAttribute,
    ) {
        op.edit()?.set_attribute(op.get()?.id(), name.text()?, attr.get()?)?
    }

    /// Removes the inherent or discardable attribute of a name, and says whether there was one.
    fn mlirOperationRemoveAttributeByName(op: MlirOperation, name: MlirStringRef) -> bool {
        op.edit()?.remove_attribute(op.get()?.id(), name.text()?)?.is_some()
    }

    /// Whether an operation has a property of this name, or its definition names one.
    fn mlirOperationHasInherentAttributeByName(op: MlirOperation, name: MlirStringRef) -> bool {
        let (op, name) = (op.get()?, name.text()?);
        op.property(name).is_some() || declares(op, name.as_bytes())?
    }

    /// The inherent attribute of a name, or null.
    fn mlirOperationGetInherentAttributeByName(
        op: MlirOperation,
        name: MlirStringRef,
    ) -> MlirAttribute {
        op.get()?.property(name.text()?)
    }

    /// Sets an inherent attribute, or with null removes it. Any other name is reported.
    fn mlirOperationSetInherentAttributeByName(
        op: MlirOperation,
        name: MlirStringRef,
        attr: MlirAttribute,
    ) {
        match mlirOperationHasInherentAttributeByName(op, name) {
            true if attr.ptr.is_null() => _ = mlirOperationRemoveAttributeByName(op, name),
            true => mlirOperationSetAttributeByName(op, name, attr),
            false => {
                return Err(misuse(format_args!(
                    "'{}' has no inherent attribute '{}'; use \
                     mlirOperationSetDiscardableAttributeByName",
                    op.get()?.name(),
                    name.text()?.escape_debug()
                )));
            }
        }
    }

    /// How many discardable attributes an operation has.
    fn mlirOperationGetNumDiscardableAttributes(op: MlirOperation) -> isize {
        op.get()?.discardable_attributes().len()
    }

    /// One of the discardable attributes of an operation, in order of name.
    fn mlirOperationGetDiscardableAttribute(op: MlirOperation, pos: isize) -> MlirNamedAttribute {
        item_at(op.get()?.discardable_attributes(), pos)?
    }

    /// The discardable attribute of a name, or null.
    fn mlirOperationGetDiscardableAttributeByName(
        op: MlirOperation,
        name: MlirStringRef,
    ) -> MlirAttribute {
        let name = name.bytes()?;
        op.get()?.attribute_dictionary().and_then(|attributes| attributes.get(name))
    }

    /// Sets a discardable attribute. The name of an inherent one is reported.
    fn mlirOperationSetDiscardableAttributeByName(
        op: MlirOperation,
        name: MlirStringRef,
        attr: MlirAttribute,
    ) {
        if declares(op.get()?, name.bytes()?)? {
            return Err(misuse(format_args!(
                "'{}' is inherent in '{}'; use mlirOperationSetInherentAttributeByName",
                name.text()?,
                op.get()?.name()
            )));
        }
        change_discardable(op, name.bytes()?, Some(attr.get()?))?;
    }

    /// Removes a discardable attribute, and says whether there was one.
    fn mlirOperationRemoveDiscardableAttributeByName(
        op: MlirOperation,
        name: MlirStringRef,
    ) -> bool {
        change_discardable(op, name.bytes()?, None)?
    }
);
