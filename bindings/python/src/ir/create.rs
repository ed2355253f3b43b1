//! `Operation.create` and `OpView.build_generic`.

use dialect_registry::define::OpDefinition;
use dialect_registry::{self as lib, OpId, OperationState};
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};
use smallvec::SmallVec;

use super::block::Block;
use super::store::{Change, Ir, Store};
use super::value::Value;
use super::{Handle, InsertionPoint, OpView, Operation, OperationBase};
use crate::Context;
use crate::attributes::entries_of;
use crate::context::{defaults, loading};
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
    /// Set if the result types are to be inferred: from what, and how many operands each group has.
    inference: Option<(&'static OpDefinition, Sizes)>,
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
        let (py, context) = (self.location.py(), &self.location.get().context);
        let point = InsertionPoint::chosen(py, ip)?;
        let point = point.as_ref().map(Py::get);
        // Its dialect loads now, so that an initializer does not find the module locked.
        loading::is_declared(self.state.name).or_value_error()?;

        // It is made in the store of whatever it is tied to.
        let mut home = None;
        let mut tie = |owner: &Py<Context>, store, noun| {
            context.get().check(owner.get().raw(), noun)?;
            Store::join(*home.get_or_insert(store), py, store)
        };
        for block in
            point.map(|point| &point.block).into_iter().chain(self.successors.iter().map(|block| &block.get().0))
        {
            tie(&block.context, &block.store, "block")?;
        }
        for value in self.operands.iter().map(|value| &value.get().0) {
            tie(&value.context, &value.store, "value")?;
        }

        let Request { ref mut state, ref operands, ref successors, ref attributes, regions, ref inference, .. } = *self;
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
                state.attributes = Some(lib::Dictionary::new(ir.context(), attributes).or_value_error()?);
            }
            if let Some((definition, sizes)) = inference {
                state.result_types =
                    definition.result_types(ir.context(), &types, sizes, attributes).or_value_error()?;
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

    /// Has the result types inferred, if the operation has a definition. `sizes` may be empty.
    #[inline]
    fn infer(&mut self, sizes: Sizes) -> PyResult<bool> {
        loading::is_declared(self.state.name).or_value_error()?;
        let definition = self.state.name.interface::<OpDefinition>().or_runtime_error()?;
        self.inference = definition.map(|definition| (definition, sizes));
        Ok(definition.is_some())
    }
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
        if infer_type && !request.infer(Sizes::new())? {
            let message = format!("the result types of '{name}' cannot be inferred; pass them as 'results'");
            return Err(PyValueError::new_err(message));
        }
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
        Operation::wrap(
            class.py(),
            build(class, Parts { results, operands, attributes, successors, regions, loc, ip })?,
        )
    }

    /// `build_generic` and `__init__` in one call, for generated constructors.
    #[pyo3(signature = (results, operands, attributes, successors, regions, loc, ip, /))]
    #[allow(clippy::too_many_arguments, reason = "those of `build_generic`")]
    fn _construct<'py>(
        slf: &Bound<'py, Self>,
        results: Option<Object<'py>>,
        operands: Option<Object<'py>>,
        attributes: Option<Bound<'py, PyDict>>,
        successors: Option<Object<'py>>,
        regions: Option<isize>,
        loc: Option<Py<Location>>,
        ip: Option<Object<'py>>,
    ) -> PyResult<()> {
        let handle = build(&slf.get_type(), Parts { results, operands, attributes, successors, regions, loc, ip })?;
        slf.as_super().get().0.fill(handle, "OpView")
    }
}

/// The arguments of `build_generic`.
struct Parts<'py> {
    results: Option<Object<'py>>,
    operands: Option<Object<'py>>,
    attributes: Option<Bound<'py, PyDict>>,
    successors: Option<Object<'py>>,
    regions: Option<isize>,
    loc: Option<Py<Location>>,
    ip: Option<Object<'py>>,
}

fn build<'py>(class: &Bound<'py, PyType>, parts: Parts<'py>) -> PyResult<Handle<OpId>> {
    let Parts { results, operands, attributes, successors, regions, loc, ip } = parts;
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
    } else {
        request.infer(sizes)?;
    }
    request.create(ip)
}
