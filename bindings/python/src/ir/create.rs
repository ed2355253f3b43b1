//! `Operation.create` and `OpView.build_generic`.

use dialect_registry::define::{Arity, OpDefinition, Role};
use dialect_registry::{self as lib, InsertPoint, OpId, OperationName, OperationState, ValueId};
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};
use smallvec::SmallVec;

use super::block::Block;
use super::store::{Ir, Store};
use super::value::Value;
use super::{Handle, InsertionPoint, OpView, Operation, OperationBase};
use crate::attributes::entries_of;
use crate::context::defaults;
use crate::error::Raise;
use crate::location::Location;
use crate::objects::{Object, for_each};
use crate::types::Type;

const MAX_REGIONS: isize = 1 << 20;

type Sizes = SmallVec<[i32; 4]>;

/// What an operation is to be made of.
struct Request<'a, 'py> {
    location: &'a Bound<'py, Location>,
    state: OperationState<'static>,
    operands: SmallVec<[Py<Value>; 4]>,
    successors: SmallVec<[Py<Block>; 2]>,
    attributes: SmallVec<[lib::NamedAttribute<'static>; 4]>,
    regions: usize,
    /// Set if the result types are to be inferred: how many operands each group has, if known.
    inference: Option<Sizes>,
}

impl<'a, 'py> Request<'a, 'py> {
    // It is filled in place, because moving it is a large part of the cost of a small operation.
    #[inline(always)]
    fn new(name: &str, location: &'a Bound<'py, Location>) -> Self {
        let state = OperationState::new(location.get().context.get().raw().operation_name(name), location.get().raw);
        let (operands, successors, attributes) = Default::default();
        Request { location, state, operands, successors, attributes, regions: 0, inference: None }
    }

    #[inline]
    fn add_structure(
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
            self.attributes = entries_of(&self.location.get().context, &attributes)?;
        }
        let Some(successors) = successors else { return Ok(()) };
        for_each(&successors, |block| Ok(block.cast_into().map(|block| self.successors.push(block.unbind()))?))
    }

    #[inline]
    fn add_operand(&mut self, operand: Object<'py>) -> PyResult<()> {
        self.operands.push(Value::coerce(operand)?.unbind());
        Ok(())
    }

    #[inline]
    fn add_result(&mut self, ty: Object<'py>) -> PyResult<()> {
        if ty.is_none() {
            return Err(PyValueError::new_err("result type cannot be None"));
        }
        self.state.result_types.push(Type::in_context(&self.location.get().context, &ty)?);
        Ok(())
    }

    /// Adds the attribute `name` with the sizes of the groups, if the class has `segments`.
    fn add_segments(&mut self, name: &str, segments: Object<'py>, sizes: &Sizes) -> PyResult<()> {
        if segments.is_none() {
            return Ok(());
        }
        let kinds: Vec<i32> = segments.extract()?;
        let fits = |(&kind, &size): (&i32, &i32)| kind < 0 || size == 1 || size == kind;
        if kinds.len() != sizes.len() || !kinds.iter().zip(sizes).all(fits) {
            let operation = self.state.name;
            let message = format!("Operation \"{operation}\" has the segments {kinds:?} ({name}), but got {sizes:?}");
            return Err(PyValueError::new_err(message));
        }
        self.attributes.retain(|entry| entry.name != name);
        let sizes = lib::Attribute::i32_array(self.state.name.context(), sizes);
        self.attributes.push(lib::NamedAttribute::new(name, sizes));
        Ok(())
    }

    #[inline]
    fn create(&mut self, ip: Option<Object<'py>>) -> PyResult<Handle<OpId>> {
        let py = self.location.py();
        let (context, point) = (self.location.get().context.clone_ref(py), InsertionPoint::chosen(py, ip)?);
        let operands = self.operands.iter().map(|value| &value.get().0);
        let successors = self.successors.iter().map(|block| &block.get().0);
        let point = point.as_ref().map(Py::get);

        // It is made in the store of whatever it is tied to.
        let blocks = point.map(|point| &point.block).into_iter().chain(successors.clone());
        let ties = blocks.map(|block| (&block.context, &block.store, "block"));
        let mut home = None;
        for (owner, store, noun) in ties.chain(operands.clone().map(|value| (&value.context, &value.store, "value"))) {
            context.get().check(owner.get().raw(), noun)?;
            home.get_or_insert(store).join(py, store)?;
        }

        let (state, attributes, regions, inference) =
            (&mut self.state, &self.attributes, self.regions, &self.inference);
        let mut build = |ir: &mut Ir| {
            operands.clone().try_for_each(|value| value.id_in(ir).map(|id| state.operands.push(id)))?;
            successors.clone().try_for_each(|block| block.id_in(ir).map(|id| state.successors.push(id)))?;
            let place = point.map(|point| point.resolve(ir)).transpose()?;
            if !attributes.is_empty() {
                state.attributes = Some(lib::Dictionary::new(ir.context(), attributes).or_value_error()?);
            }
            if let Some(sizes) = inference {
                state.result_types = infer(ir, state, sizes)?;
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
                home.write(py, build).map(|id| (id, point.map_or_else(|| home.owner_of(id), |_| home.clone())))?
            }
            None => {
                let mut ir = Store::blank(context.get().raw());
                build(&mut ir).map(|id| (id, Store::new(context.get(), ir, id)))?
            }
        };
        Ok(Handle { context, store, id })
    }
}

/// The result types that the operation's definition implies.
fn infer(ir: &mut Ir, state: &OperationState<'static>, sizes: &[i32]) -> PyResult<SmallVec<[lib::Type<'static>; 2]>> {
    let Some(definition) = state.name.interface::<OpDefinition>().or_runtime_error()? else {
        return Err(cannot_infer(state.name));
    };
    let parts = definition.parts().iter().filter(|part| matches!(part.role, Role::Operand(_)));
    let singles = parts.clone().filter(|part| part.arity == Arity::Single).count();
    let (is_grouped, mut spare) = (sizes.len() == parts.clone().count(), state.operands.len().saturating_sub(singles));
    // The draft is never finished, so its place does not matter.
    let nowhere = ir.create_block();
    let mut builder = ir.builder(InsertPoint::End(nowhere), state.location);
    let (mut draft, mut rest): (_, &[ValueId]) = (definition.draft(&mut builder), &state.operands);
    for (index, part) in parts.enumerate() {
        let size = match part.arity {
            _ if is_grouped => sizes[index] as usize,
            Arity::Single => 1,
            _ => std::mem::take(&mut spare),
        };
        draft = draft.operands(rest.split_off(..size.min(rest.len())).unwrap_or_default());
    }
    for entry in state.attributes.map_or(&[][..], lib::Dictionary::entries) {
        draft = draft.attribute(&entry.name.to_str_lossy(), entry.value);
    }
    let inferred = draft.into_state();
    ir.erase_block(nowhere).and(inferred).map(|state| state.result_types).or_value_error()
}

fn cannot_infer(name: OperationName<'_>) -> PyErr {
    PyValueError::new_err(format!("the result types of '{name}' cannot be inferred; pass them as 'results'"))
}

/// Visits a list whose items are each one thing, a sequence of things or `None`, and says how many
/// each stood for.
fn flatten<'py>(
    groups: Option<Object<'py>>,
    is_one: impl Fn(&Object<'py>) -> bool,
    mut add: impl FnMut(Object<'py>) -> PyResult<()>,
) -> PyResult<Sizes> {
    let mut sizes = Sizes::new();
    let Some(groups) = groups else { return Ok(sizes) };
    for_each(&groups, |group| {
        let mut size = 0;
        let mut counted = |item| add(item).map(|()| size += 1);
        match group {
            _ if is_one(&group) => counted(group)?,
            _ if group.is_none() => {}
            _ => for_each(&group, counted)?,
        }
        sizes.push(size);
        Ok(())
    })?;
    Ok(sizes)
}

#[pymethods]
impl Operation {
    /// Makes an operation at `ip`, or else at the thread's insertion point, or else detached.
    #[staticmethod]
    #[pyo3(signature = (
        name, results=None, operands=None, attributes=None, successors=None, regions=0, loc=None, ip=None,
        infer_type=false
    ))]
    #[allow(clippy::too_many_arguments, reason = "MLIR's signature")]
    fn create<'py>(
        py: Python<'py>,
        name: &str,
        results: Option<Object<'py>>,
        operands: Option<Object<'py>>,
        attributes: Option<Bound<'py, PyDict>>,
        successors: Option<Object<'py>>,
        regions: isize,
        loc: Option<Py<Location>>,
        ip: Option<Object<'py>>,
        infer_type: bool,
    ) -> PyResult<Object<'py>> {
        let location = defaults::location(py, loc)?.into_bound(py);
        let mut request = Request::new(name, &location);
        request.add_structure(attributes, successors, regions)?;
        if let Some(results) = results {
            for_each(&results, |ty| request.add_result(ty))?;
        }
        if let Some(operands) = operands {
            for_each(&operands, |operand| request.add_operand(operand))?;
        }
        request.inference = infer_type.then(Sizes::new);
        OpView::wrap_named(py, request.create(ip)?, request.state.name)
    }
}

#[pymethods]
impl OpView {
    /// Makes an operation of this class. `results` and `operands` have an item for each group.
    /// Without `results`, the types are inferred where the definition allows it.
    #[classmethod]
    #[pyo3(signature = (results=None, operands=None, attributes=None, successors=None, regions=None, loc=None, ip=None))]
    #[allow(clippy::too_many_arguments, reason = "MLIR's signature")]
    fn build_generic<'py>(
        class: &Bound<'py, PyType>,
        results: Option<Object<'py>>,
        operands: Option<Object<'py>>,
        attributes: Option<Bound<'py, PyDict>>,
        successors: Option<Object<'py>>,
        regions: Option<isize>,
        loc: Option<Py<Location>>,
        ip: Option<Object<'py>>,
    ) -> PyResult<Object<'py>> {
        let py = class.py();
        let name = class.getattr(intern!(py, "OPERATION_NAME"))?;
        let (least, is_exact): (isize, bool) = class.getattr(intern!(py, "_ODS_REGIONS"))?.extract()?;
        let regions = regions.unwrap_or(least);
        if regions < least || is_exact && regions > least {
            let bound = if regions < least { "minimum" } else { "maximum" };
            return Err(PyValueError::new_err(format!(
                "Operation \"{name}\" requires a {bound} of {least} regions but was built with regions={regions}"
            )));
        }
        let location = defaults::location(py, loc)?.into_bound(py);
        let mut request = Request::new(name.extract()?, &location);
        request.add_structure(attributes, successors, regions)?;
        let is_value = |item: &Object<'_>| item.is_instance_of::<Value>() || item.is_instance_of::<OperationBase>();
        let sizes = flatten(operands, is_value, |operand| request.add_operand(operand))?;
        request.add_segments("operandSegmentSizes", class.getattr(intern!(py, "_ODS_OPERAND_SEGMENTS"))?, &sizes)?;
        if results.is_some() {
            let sizes = flatten(results, |item| item.is_instance_of::<Type>(), |ty| request.add_result(ty))?;
            request.add_segments("resultSegmentSizes", class.getattr(intern!(py, "_ODS_RESULT_SEGMENTS"))?, &sizes)?;
        } else if request.state.name.has_interface::<OpDefinition>().or_runtime_error()? {
            request.inference = Some(sizes);
        }
        Operation::wrap(py, request.create(ip)?)
    }
}
