//! The IRDL builder: what the operands, results, attributes and parameters of a member must be.

use std::ffi::c_void;

use super::member::Shape;
use super::{Callback, Member};
use crate::ffi::*;
use crate::irdl::{Constraint, OperationSpec, Predicate, RegionSpec, Variable, Variadicity};
use crate::{Attribute, c_api, c_structs, plain_arguments};

c_structs!(
    /// A constraint of one member. It binds to the first type or attribute that satisfies it, so
    /// two operands that share one have the same type.
    pub struct DrConstraint {
        pub index: isize,
    }
);

/// How many operands or results go by one name.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum DrVariadicity {
    DrSingle,
    DrOptional,
    DrVariadic,
}

plain_arguments!(DrConstraint, DrVariadicity);

/// Whether an attribute, or a type as an attribute, is acceptable. Any thread may call it, and it
/// must always give the same answer.
pub type DrPredicateCallback = Option<unsafe extern "C" fn(MlirAttribute, *mut c_void) -> bool>;

impl From<DrVariadicity> for Variadicity {
    fn from(variadicity: DrVariadicity) -> Self {
        match variadicity {
            DrVariadicity::DrSingle => Variadicity::Single,
            DrVariadicity::DrOptional => Variadicity::Optional,
            DrVariadicity::DrVariadic => Variadicity::Variadic,
        }
    }
}

impl From<DrConstraint> for Variable {
    fn from(constraint: DrConstraint) -> Self {
        Variable(constraint.index as usize)
    }
}

unsafe fn variables(first: *const DrConstraint, count: isize) -> Outcome<Vec<Variable>> {
    // SAFETY: the C API's contract.
    Ok(unsafe { items(first, count) }?.iter().map(|&constraint| constraint.into()).collect())
}

impl Member {
    fn constrain(&mut self, constraint: Constraint) -> Outcome<DrConstraint> {
        let Variable(index) = match &mut self.shape {
            Shape::Operation(spec) => spec.constraint(constraint),
            Shape::Parametric(spec) => spec.constraint(constraint),
            _ => return Err(self.unfit("an operation, type or attribute made by drBundleDefine")),
        };
        Ok(DrConstraint { index: index as isize })
    }

    fn change_operation(
        &mut self,
        change: impl FnOnce(&mut OperationSpec) -> &mut OperationSpec,
    ) -> Outcome {
        let Shape::Operation(spec) = &mut self.shape else {
            return Err(self.unfit("an operation made by drBundleDefine"));
        };
        change(spec);
        Ok(())
    }
}

c_api!(
    /// Accepts anything.
    fn drConstraintAny(member: DrMember) -> DrConstraint {
        member.get()?.constrain(Constraint::Any)?
    }

    /// Accepts the one type or attribute that is written `text`, such as `i32`.
    fn drConstraintIs(member: DrMember, text: MlirStringRef) -> DrConstraint {
        member.get()?.constrain(Constraint::Is(text.text()?.to_owned()))?
    }

    /// Accepts any instance of `base`, such as `!builtin.integer` or `#builtin.string`.
    fn drConstraintBase(member: DrMember, base: MlirStringRef) -> DrConstraint {
        member.get()?.constrain(Constraint::Base(base.text()?.to_owned()))?
    }

    /// Accepts an instance of `base` whose parameters satisfy these, one each.
    fn drConstraintParametric(
        member: DrMember,
        base: MlirStringRef,
        n: isize,
        parameters: *const DrConstraint,
    ) -> DrConstraint {
        member
            .get()?
            .constrain(Constraint::Parametric(base.text()?.to_owned(), variables(parameters, n)?))?
    }

    /// Accepts what one of these does.
    fn drConstraintAnyOf(
        member: DrMember,
        n: isize,
        constraints: *const DrConstraint,
    ) -> DrConstraint {
        member.get()?.constrain(Constraint::AnyOf(variables(constraints, n)?))?
    }

    /// Accepts what all of these do.
    fn drConstraintAllOf(
        member: DrMember,
        n: isize,
        constraints: *const DrConstraint,
    ) -> DrConstraint {
        member.get()?.constrain(Constraint::AllOf(variables(constraints, n)?))?
    }

    /// Accepts what `test` does.
    fn drConstraintPredicate(
        member: DrMember,
        test: DrPredicateCallback,
        userData: *mut c_void,
    ) -> DrConstraint {
        let member = member.get()?;
        let test = Callback::new(&member.origin, test, userData)?;
        let accepts =
            move |value: Attribute<'_>| test.call(|test, data| test(value.into_c(), data));
        member.constrain(Constraint::Predicate(Predicate::keyed(
            member.origin.key.clone(),
            accepts,
        )))?
    }

    /// Gives an operation a group of operands.
    fn drMemberAddOperand(
        operation: DrMember,
        name: MlirStringRef,
        r#type: DrConstraint,
        count: DrVariadicity,
    ) {
        let name = name.text()?;
        operation.get()?.change_operation(|spec| spec.operand(name, r#type.into(), count.into()))?
    }

    /// Gives an operation a group of results.
    fn drMemberAddResult(
        operation: DrMember,
        name: MlirStringRef,
        r#type: DrConstraint,
        count: DrVariadicity,
    ) {
        let name = name.text()?;
        operation.get()?.change_operation(|spec| spec.result(name, r#type.into(), count.into()))?
    }

    /// Gives an operation an attribute that every use must have.
    fn drMemberAddAttribute(operation: DrMember, name: MlirStringRef, value: DrConstraint) {
        let name = name.text()?;
        operation.get()?.change_operation(|spec| spec.attribute(name, value.into()))?
    }

    /// Gives an operation a property, which is single or optional. An operation that has one keeps
    /// all its declared attributes in its properties.
    fn drMemberAddProperty(
        operation: DrMember,
        name: MlirStringRef,
        value: DrConstraint,
        count: DrVariadicity,
    ) {
        let name = name.text()?;
        operation.get()?.change_operation(|spec| spec.property(name, value.into(), count.into()))?
    }

    /// Gives an operation a region, with any blocks and arguments.
    fn drMemberAddRegion(operation: DrMember, name: MlirStringRef) {
        let name = name.text()?;
        operation.get()?.change_operation(|spec| spec.region(name, RegionSpec::default()))?
    }

    /// Gives a type or an attribute a parameter.
    fn drMemberAddParameter(member: DrMember, name: MlirStringRef, value: DrConstraint) {
        let member = member.get()?;
        let Shape::Parametric(spec) = &mut member.shape else {
            return Err(member.unfit("a type or attribute made by drBundleDefine"));
        };
        spec.parameter(name.text()?, value.into());
    }
);
