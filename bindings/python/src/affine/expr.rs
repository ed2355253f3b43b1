//! `AffineExpr`, and a subclass for each kind.

use dialect_registry::ir::{AffineKind as Kind, AffineOp};
use dialect_registry::{self as lib};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use smallvec::SmallVec;

use super::AffineMap;
use crate::Context;
use crate::context::defaults;
use crate::error::Raise;
use crate::objects::{Object, capsule, dump, each, hash_of, holds_context, wrong_item};
use crate::uniqued::{kinds, parts};

type Raw = lib::AffineExpr<'static>;

/// A sum, product or quotient of dimensions, symbols and constants.
#[pyclass(frozen, subclass, module = "dialect_registry.ir")]
pub(crate) struct AffineExpr {
    #[pyo3(get)]
    context: Py<Context>,
    raw: Raw,
}
capsule!(AffineExpr, c"dialect_registry.ir.AffineExpr._CAPIPtr");
holds_context!(AffineExpr, |this| &this.context);

kinds! {
    AffineExpr, no_name;
    AffineConstantExpr(AffineExpr) = Kind::Constant(_),
    AffineDimExpr(AffineExpr) = Kind::Dim(_),
    AffineSymbolExpr(AffineExpr) = Kind::Symbol(_),
    AffineAddExpr(AffineBinaryExpr) = Kind::Binary(AffineOp::Add, ..),
    AffineMulExpr(AffineBinaryExpr) = Kind::Binary(AffineOp::Mul, ..),
    AffineModExpr(AffineBinaryExpr) = Kind::Binary(AffineOp::Mod, ..),
    AffineFloorDivExpr(AffineBinaryExpr) = Kind::Binary(AffineOp::FloorDiv, ..),
    AffineCeilDivExpr(AffineBinaryExpr) = Kind::Binary(AffineOp::CeilDiv, ..),
    AffineBinaryExpr(AffineExpr) = Kind::Binary(..),
}

impl AffineExpr {
    /// `raw`, which must be of `context`, as an instance of its class.
    pub(super) fn wrap<'py>(
        py: Python<'py>,
        context: &Py<Context>,
        raw: Raw,
    ) -> PyResult<Object<'py>> {
        AffineExpr { context: context.clone_ref(py), raw }.downcast(py)
    }

    /// The expressions in `items`, of which `purpose` is to be made.
    pub(super) fn all_in(
        context: &Py<Context>,
        items: &Object<'_>,
        purpose: &str,
    ) -> PyResult<SmallVec<[Raw; 4]>> {
        each(items, |item| match item.cast::<Self>() {
            Ok(expr) => expr.get().raw_in(context),
            Err(_) => Err(wrong_item(&item, "expression", purpose)),
        })
    }

    pub(super) fn raw_in(&self, context: &Py<Context>) -> PyResult<Raw> {
        context.get().check(self.raw.context(), "expression").map(|()| self.raw)
    }

    fn cast(&self, py: Python<'_>, fits: bool, name: &str) -> PyResult<Self> {
        match fits {
            true => Ok(AffineExpr { context: self.context.clone_ref(py), raw: self.raw }),
            false => Err(PyValueError::new_err(format!(
                "Cannot cast affine expression to {name} (from {})",
                self.__repr__()
            ))),
        }
    }

    fn derived<'py>(&self, py: Python<'py>, raw: lib::Result<Raw>) -> PyResult<Object<'py>> {
        Self::wrap(py, &self.context, raw.or_value_error()?)
    }

    /// What `make` makes of two operands, either of which may be an integer.
    fn combine<'py>(
        operands: [&Object<'py>; 2],
        make: impl FnOnce(Raw, Raw) -> lib::Result<Raw>,
    ) -> PyResult<Object<'py>> {
        let known = operands.iter().find_map(|operand| operand.cast::<Self>().ok());
        let known = known
            .ok_or_else(|| PyTypeError::new_err("at least one operand must be an AffineExpr"))?;
        let context = &known.get().context;
        let [left, right] = operands.map(|operand| match operand.cast::<Self>() {
            Ok(expr) => expr.get().raw_in(context),
            Err(_) => Ok(lib::AffineExpr::constant(context.get().raw(), operand.extract()?)),
        });
        known.get().derived(known.py(), make(left?, right?))
    }
}

macro_rules! leaves {
    ($($class:ident, $get:ident = $make:ident, $kind:ident($part:ident: $number:ty);)*) => {$(
        #[pymethods]
        impl AffineExpr {
            #[staticmethod]
            #[pyo3(signature = ($part, context=None))]
            fn $get(py: Python<'_>, $part: $number, context: Option<Py<Context>>) -> PyResult<Object<'_>> {
                $class::get(py, $part, context)
            }
        }

        #[pymethods]
        impl $class {
            #[staticmethod]
            #[pyo3(signature = ($part, context=None))]
            fn get(py: Python<'_>, $part: $number, context: Option<Py<Context>>) -> PyResult<Object<'_>> {
                let context = defaults::context(py, context)?;
                AffineExpr { raw: lib::AffineExpr::$make(context.get().raw(), $part), context }.downcast(py)
            }

            #[getter]
            fn $part(slf: &Bound<'_, Self>) -> PyResult<$number> {
                parts!(base, Kind::$kind(number) = slf);
                Ok(number)
            }
        }
    )*};
}

leaves! {
    AffineConstantExpr, get_constant = constant, Constant(value: i64);
    AffineDimExpr, get_dim = dim, Dim(position: u32);
    AffineSymbolExpr, get_symbol = symbol, Symbol(position: u32);
}

macro_rules! operators {
    ($($class:ident, $get:ident = $op:ident;)*) => {$(
        #[pymethods]
        impl AffineExpr {
            #[staticmethod]
            fn $get<'py>(lhs: &Object<'py>, rhs: &Object<'py>) -> PyResult<Object<'py>> {
                $class::get(lhs, rhs)
            }
        }

        #[pymethods]
        impl $class {
            /// The expression, simplified: it may be of another class.
            #[staticmethod]
            fn get<'py>(lhs: &Object<'py>, rhs: &Object<'py>) -> PyResult<Object<'py>> {
                AffineExpr::combine([lhs, rhs], |lhs, rhs| lib::AffineExpr::binary(AffineOp::$op, lhs, rhs))
            }
        }
    )*};
}

operators! {
    AffineAddExpr, get_add = Add;
    AffineMulExpr, get_mul = Mul;
    AffineModExpr, get_mod = Mod;
    AffineFloorDivExpr, get_floor_div = FloorDiv;
    AffineCeilDivExpr, get_ceil_div = CeilDiv;
}

#[pymethods]
impl AffineBinaryExpr {
    #[getter]
    fn lhs<'py>(slf: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        parts!(base, Kind::Binary(_, left, _) = slf);
        AffineExpr::wrap(slf.py(), &base.context, left)
    }

    #[getter]
    fn rhs<'py>(slf: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        parts!(base, Kind::Binary(_, _, right) = slf);
        AffineExpr::wrap(slf.py(), &base.context, right)
    }
}

#[pymethods]
impl AffineExpr {
    #[new]
    fn new(py: Python<'_>, expr: &Self) -> PyResult<Self> {
        expr.cast(py, true, "AffineExpr")
    }

    /// This expression with the map's results in place of its dimensions.
    fn compose<'py>(&self, py: Python<'py>, affine_map: &AffineMap) -> PyResult<Object<'py>> {
        self.derived(py, self.raw.replace_inputs(affine_map.parts_in(&self.context)?.results, &[]))
    }

    /// This expression with `shift` added to the dimensions from `offset` up to `num_dims`.
    #[pyo3(signature = (num_dims, shift, offset=0))]
    fn shift_dims<'py>(
        &self,
        py: Python<'py>,
        num_dims: u32,
        shift: u32,
        offset: u32,
    ) -> PyResult<Object<'py>> {
        self.derived(py, self.raw.shift_dims(offset..num_dims, shift))
    }

    #[pyo3(signature = (num_symbols, shift, offset=0))]
    fn shift_symbols<'py>(
        &self,
        py: Python<'py>,
        num_symbols: u32,
        shift: u32,
        offset: u32,
    ) -> PyResult<Object<'py>> {
        self.derived(py, self.raw.shift_symbols(offset..num_symbols, shift))
    }

    /// `expr` multiplied out, with like terms collected. The counts are not needed.
    #[staticmethod]
    #[allow(unused_variables)]
    fn simplify_affine_expr<'py>(
        py: Python<'py>,
        expr: &Self,
        num_dims: u32,
        num_symbols: u32,
    ) -> PyResult<Object<'py>> {
        Self::wrap(py, &expr.context, expr.raw.flattened())
    }

    fn maybe_downcast<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        Self::wrap(py, &self.context, self.raw)
    }

    fn dump(slf: &Bound<'_, Self>) -> PyResult<()> {
        dump(slf)
    }

    fn __add__<'py>(slf: &Bound<'py, Self>, other: &Object<'py>) -> PyResult<Object<'py>> {
        AffineAddExpr::get(slf, other)
    }

    fn __radd__<'py>(slf: &Bound<'py, Self>, other: &Object<'py>) -> PyResult<Object<'py>> {
        AffineAddExpr::get(other, slf)
    }

    fn __sub__<'py>(slf: &Bound<'py, Self>, other: &Object<'py>) -> PyResult<Object<'py>> {
        Self::combine([slf, other], Raw::minus)
    }

    fn __rsub__<'py>(slf: &Bound<'py, Self>, other: &Object<'py>) -> PyResult<Object<'py>> {
        Self::combine([other, slf], Raw::minus)
    }

    fn __mul__<'py>(slf: &Bound<'py, Self>, other: &Object<'py>) -> PyResult<Object<'py>> {
        AffineMulExpr::get(slf, other)
    }

    fn __rmul__<'py>(slf: &Bound<'py, Self>, other: &Object<'py>) -> PyResult<Object<'py>> {
        AffineMulExpr::get(other, slf)
    }

    fn __mod__<'py>(slf: &Bound<'py, Self>, other: &Object<'py>) -> PyResult<Object<'py>> {
        AffineModExpr::get(slf, other)
    }

    fn __rmod__<'py>(slf: &Bound<'py, Self>, other: &Object<'py>) -> PyResult<Object<'py>> {
        AffineModExpr::get(other, slf)
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.raw == other.raw
    }

    fn __hash__(&self) -> u64 {
        hash_of(self.raw)
    }

    fn __str__(&self) -> String {
        self.raw.to_string()
    }

    fn __repr__(&self) -> String {
        format!("AffineExpr({})", self.raw)
    }
}
