//! Interfaces that C code declares, and the types and attributes of its dialects.
//!
//! An interface is a name that libraries agree on, and a model is a pointer, usually to a table of
//! functions. No address or Rust type is part of the identity, so it is the same in every library.

use std::ffi::c_void;
use std::sync::Arc;

use super::Origin;
use crate::ffi::*;
use crate::{Attribute, AttributeKind, Model, Type, TypeKind, c_api};

struct CModel {
    pointer: UserData,
    _origin: Arc<Origin>,
}

crate::interface!(CModel);

fn find(models: &[Model], interface: &str) -> *const c_void {
    let found = Model::find_named::<CModel>(models, interface);
    found.map_or(std::ptr::null(), |model| model.pointer.get())
}

c_api!(
    /// Attaches `model` as the member's implementation of the interface `name`. Another bundle's
    /// model of that name on the same member is an error that names both.
    fn drMemberAttachInterface(member: DrMember, name: MlirStringRef, model: *const c_void) {
        let member = member.get()?;
        if model.is_null() {
            return Err(absent("model"));
        }
        let model =
            CModel { pointer: UserData(model.cast_mut()), _origin: Arc::clone(&member.origin) };
        member.models.push(Model::named::<CModel, _>(
            name.text()?,
            member.origin.key.clone(),
            model,
        ))
    }

    /// An operation's model of the interface `name`, or null.
    fn drOperationGetInterface(op: MlirOperation, name: MlirStringRef) -> *const c_void {
        find(op.get()?.name().models()?, name.text()?)
    }

    /// A type's model of the interface `name`, or null.
    fn drTypeGetInterface(r#type: MlirType, name: MlirStringRef) -> *const c_void {
        find(r#type.get()?.name().models()?, name.text()?)
    }

    /// An attribute's model of the interface `name`, or null.
    fn drAttributeGetInterface(attribute: MlirAttribute, name: MlirStringRef) -> *const c_void {
        find(attribute.get()?.name().models()?, name.text()?)
    }

    /// A dialect's own model of the interface `name`, or null.
    fn drDialectGetInterface(dialect: MlirDialect, name: MlirStringRef) -> *const c_void {
        find(dialect.get()?.models()?, name.text()?)
    }

    /// `!name<parameters>`, a type that a dialect declares. A parameter that is a type is a type
    /// attribute.
    fn drTypeGet(
        context: MlirContext,
        name: MlirStringRef,
        n: isize,
        parameters: *const MlirAttribute,
    ) -> MlirType {
        Type::dialect(context.get()?.type_name(name.text()?), &each(parameters, n)?)?
    }

    /// The name that a type is declared under, such as `toy.ptr` or `builtin.integer`.
    fn drTypeGetName(r#type: MlirType) -> MlirStringRef {
        r#type.get()?.name().as_str()
    }

    /// The parameters of a dialect's type as an array attribute. Null for a builtin type.
    fn drTypeGetParameters(r#type: MlirType) -> MlirAttribute {
        match r#type.get()?.kind() {
            TypeKind::Dialect { name, parameters } => {
                Some(Attribute::array(name.context(), parameters)?)
            }
            _ => None,
        }
    }

    /// `#name<parameters>`, an attribute that a dialect declares.
    fn drAttributeGet(
        context: MlirContext,
        name: MlirStringRef,
        n: isize,
        parameters: *const MlirAttribute,
    ) -> MlirAttribute {
        Attribute::dialect(
            context.get()?.attribute_name(name.text()?),
            &each(parameters, n)?,
            None,
        )?
    }

    /// The name that an attribute is declared under, such as `toy.mode` or `builtin.array`.
    fn drAttributeGetName(attribute: MlirAttribute) -> MlirStringRef {
        attribute.get()?.name().as_str()
    }

    /// The parameters of a dialect's attribute as an array attribute. Null for a builtin attribute.
    fn drAttributeGetParameters(attribute: MlirAttribute) -> MlirAttribute {
        match attribute.get()?.kind() {
            AttributeKind::Dialect { name, parameters, .. } => {
                Some(Attribute::array(name.context(), parameters)?)
            }
            _ => None,
        }
    }
);
