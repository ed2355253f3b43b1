//! Gathering the parts of an operation from Python objects, and making it in the right store.

use std::sync::Arc;

use dialect_registry::define::OpDefinition;
use dialect_registry::{self as lib, OpId, OperationState};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use smallvec::SmallVec;

use super::block::Block;
use super::store::{Change, Ir, Store};
use super::value::Value;
use super::{Handle, InsertionPoint};
use crate::Context;
use crate::attributes::entries_of;
use crate::diagnostics::mlir_error;
use crate::error::Raise;
use crate::location::Location;
use crate::objects::{Object, for_each};
use crate::types::Type;

const MAX_REGIONS: isize = 1 << 20;

pub(super) type Sizes = SmallVec<[i32; 4]>;

/// What an operation is to be made of.
pub(super) struct Request<'a, 'py> {
    location: &'a Bound<'py, Location>,
    state: OperationState<'static>,
    operands: SmallVec<[Py<Value>; 4]>,
    successors: SmallVec<[Py<Block>; 2]>,
    attributes: SmallVec<[lib::NamedAttribute<'static>; 4]>,
    regions: usize,
    /// Set if the result types are to be inferred: from what, and how many operands each group has.
    inference: Option<(&'static OpDefinition, Sizes)>,
}

impl<'a, 'py> Request<'a, 'py> {
    // It is filled in place, because moving it is a large part of the cost of a small operation.
    #[inline(always)]
    pub(super) fn new(name: &str, location: &'a Bound<'py, Location>) -> Self {
        let state = OperationState::new(
            location.get().context.get().raw().operation_name(name),
            location.get().raw,
        );
        let (operands, successors, attributes) = Default::default();
        Request { location, state, operands, successors, attributes, regions: 0, inference: None }
    }

    #[inline(always)]
    pub(super) fn add_structure(
        &mut self,
        attributes: Option<Bound<'py, PyDict>>,
        successors: Option<Object<'py>>,
        regions: isize,
    ) -> PyResult<()> {
        if !(0..=MAX_REGIONS).contains(&regions) {
            let limit = if regions < 0 { ">= 0".to_owned() } else { format!("<= {MAX_REGIONS}") };
            return Err(PyValueError::new_err(format!("number of regions must be {limit}")));
        }
        self.regions = regions as usize;
        if let Some(attributes) = attributes {
            self.attributes = entries_of(&self.location.get().context, &attributes)
                .map_err(|cause| self.bad_attribute(cause))?;
        }
        let Some(successors) = successors else { return Ok(()) };
        for_each(&successors, |block| {
            Ok(block.cast_into().map(|block| self.successors.push(block.unbind()))?)
        })
    }

    #[inline(always)]
    pub(super) fn add_operand(&mut self, operand: Object<'py>) -> PyResult<()> {
        self.operands.push(Value::coerce(operand)?.unbind());
        Ok(())
    }

    #[inline(always)]
    pub(super) fn add_result(&mut self, ty: Object<'py>) -> PyResult<()> {
        if ty.is_none() {
            return Err(PyValueError::new_err("result type cannot be None"));
        }
        self.state.result_types.push(Type::in_context(&self.location.get().context, &ty)?);
        Ok(())
    }

    /// Sets the attribute `name` to the sizes of groups.
    pub(super) fn set_sizes(&mut self, name: &str, sizes: &Sizes) {
        self.attributes.retain(|entry| entry.name != name);
        let sizes = lib::Attribute::i32_array(self.state.name.context(), sizes);
        self.attributes.push(lib::NamedAttribute::new(name, sizes));
    }

    #[inline(always)]
    pub(super) fn create(&mut self, ip: Option<Object<'py>>) -> PyResult<Handle<OpId>> {
        let (py, context) = (self.location.py(), &self.location.get().context);
        let point = InsertionPoint::chosen(py, ip)?;
        let point = point.as_ref().map(Py::get);
        // Its dialect loads now, so that an initializer does not find the module locked.
        self.state.name.is_registered().or_value_error()?;

        // It is made in the store of whatever it is tied to.
        let mut home: Option<&Arc<Store>> = None;
        let mut tie = |owner: &Py<Context>, store, noun| {
            context.get().check(owner.get().raw(), noun)?;
            home.get_or_insert(store).join(py, store)
        };
        for block in point
            .map(|point| &point.block)
            .into_iter()
            .chain(self.successors.iter().map(|block| &block.get().0))
        {
            tie(&block.context, &block.store, "block")?;
        }
        for value in self.operands.iter().map(|value| &value.get().0) {
            tie(&value.context, &value.store, "value")?;
        }

        let Request {
            ref mut state,
            ref operands,
            ref successors,
            ref attributes,
            regions,
            ref inference,
            ..
        } = *self;
        let mut build = |ir: &mut Ir| {
            let mut types = SmallVec::<[_; 4]>::new();
            for value in operands {
                let value = value.get().0.view(ir)?;
                state.operands.push(value.id());
                if inference.is_some() {
                    types.push(value.ty());
                }
            }
            for block in successors {
                state.successors.push(block.get().0.id_in(ir)?);
            }
            let place = point.map(|point| point.resolve(ir)).transpose()?;
            if !attributes.is_empty() {
                state.attributes =
                    Some(lib::Dictionary::new(ir.context(), attributes).or_value_error()?);
            }
            if let Some((definition, sizes)) = inference {
                state.result_types = definition
                    .result_types(ir.context(), &types, sizes, attributes)
                    .or_value_error()?;
            }
            (0..regions).for_each(|_| state.regions.push(ir.create_region()));
            let made = ir.create(state);
            if made.is_err() {
                state.regions.iter().for_each(|&region| drop(ir.erase_region(region)));
            }
            let id = made.or_value_error()?;
            place.map_or(Ok(()), |place| ir.insert(place, id)).or_value_error().map(|()| id)
        };
        let (id, store) = match home {
            Some(home) => {
                let id = home.write(py, Change::Shape, build)?;
                (id, if point.is_some() { home.clone() } else { home.owner_of(id) })
            }
            None => {
                let mut ir = Store::blank(context.get().raw());
                build(&mut ir).map(|id| (id, Store::new(context.get(), ir, id)))?
            }
        };
        Ok(Handle::new(context.clone_ref(py), store, id))
    }

    pub(super) fn name(&self) -> lib::OperationName<'static> {
        self.state.name
    }

    /// Has the result types inferred, or fails if they cannot be. `sizes` may be empty.
    #[inline]
    pub(super) fn infer(&mut self, sizes: Sizes) -> PyResult<()> {
        self.state.name.is_registered().or_value_error()?;
        let definition = self.state.name.interface::<OpDefinition>().or_runtime_error()?;
        let definition = definition.filter(|definition| definition.infers_results());
        self.inference = Some((definition.ok_or_else(|| self.cannot_infer())?, sizes));
        Ok(())
    }

    #[cold]
    fn cannot_infer(&self) -> PyErr {
        let (Location { context, raw }, name) = (self.location.get(), self.state.name);
        let cure = match name.is_registered() {
            Ok(true) => "pass them as 'results'",
            _ => "pass them as 'results', or give the context its dialect",
        };
        let message = format!("the result types of '{name}' cannot be inferred; {cure}");
        let errors = vec![lib::Diagnostic::error(message).at_location(*raw)];
        mlir_error(self.location.py(), context, "Operation creation failed", errors)
    }

    #[cold]
    fn bad_attribute(&self, cause: PyErr) -> PyErr {
        let (py, name) = (self.location.py(), self.state.name);
        if !cause.is_instance_of::<PyTypeError>(py) {
            return cause;
        }
        let text = cause.value(py).to_string();
        let (what, detail) = text.split_at(text.rfind(": got ").unwrap_or(text.len()));
        PyTypeError::new_err(format!(
            "{what} when attempting to create the operation \"{name}\"{detail}"
        ))
    }
}
