//! Making the types, attributes and locations of one context again in another.
//!
//! Each node is made once, after its parts, by the constructor that any caller would use. So the
//! receiving context checks it by its own dialects, and loads those that it needs.

use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use smallvec::SmallVec;

use super::uniquer::{Child, NodeKind};
use super::{
    AffineConstraint, AffineExpr, AffineKind, Attribute, AttributeKind, Dictionary, IntegerValue,
    Location, LocationKind, Mention, NamedAttribute, Opaque, OwnedAttribute, Resource, StringAttr,
    Type, TypeKind,
};
use crate::{Context, Result};

impl Type<'_> {
    /// The same type in `context`. Fails if that lacks one of its dialects.
    ///
    /// ```
    /// use dialect_registry::{Context, parse_type};
    ///
    /// let (first, second) = (Context::new(), Context::new());
    /// let copy = parse_type(&first, "tensor<4xf32>")?.copy_to(&second)?;
    /// assert_eq!(copy, parse_type(&second, "tensor<4xf32>")?);
    /// # Ok::<(), dialect_registry::Error>(())
    /// ```
    pub fn copy_to(self, context: &Context) -> Result<Type<'_>> {
        Translator::new(context).ty(self)
    }
}

impl Attribute<'_> {
    /// The same attribute in `context`. Fails if that lacks one of its dialects.
    ///
    /// A distinct attribute or a resource gets one counterpart there, however often it is copied.
    pub fn copy_to(self, context: &Context) -> Result<Attribute<'_>> {
        Translator::new(context).attribute(self)
    }
}

/// Copies into one context from one other, and remembers what it has made.
pub(super) struct Translator<'c> {
    context: &'c Context,
    /// By the address of the original.
    types: HashMap<usize, Type<'c>>,
    attributes: HashMap<usize, Attribute<'c>>,
    expressions: HashMap<usize, AffineExpr<'c>>,
}

/// What a context has made for things that equal only themselves, by the id of their own context
/// and their address there.
#[derive(Default)]
struct Counterparts(Mutex<HashMap<(u64, usize), OwnedAttribute>>);

type List<T> = SmallVec<[T; 8]>;

impl<'c> Translator<'c> {
    pub(super) fn new(context: &'c Context) -> Self {
        let (types, attributes, expressions) = Default::default();
        Translator { context, types, attributes, expressions }
    }

    #[inline]
    pub(super) fn ty(&mut self, ty: Type<'_>) -> Result<Type<'c>> {
        if let Some(&known) = self.types.get(&ty.0.address()) {
            return Ok(known);
        }
        self.make_all(Child::Type(ty)).map(|()| self.known_type(ty))
    }

    #[inline]
    pub(super) fn attribute(&mut self, attribute: Attribute<'_>) -> Result<Attribute<'c>> {
        if let Some(&known) = self.attributes.get(&attribute.0.address()) {
            return Ok(known);
        }
        self.make_all(Child::Attribute(attribute)).map(|()| self.known(attribute))
    }

    #[inline]
    pub(super) fn location(&mut self, location: Location<'_>) -> Result<Location<'c>> {
        Ok(location.with_anchor(self.attribute(location.anchor())?))
    }

    /// Unfinished nodes wait in a list, since a sum or a chain of call sites may be of any length.
    fn make_all(&mut self, top: Child<'_>) -> Result<()> {
        let mut pending = List::from_elem(top, 1);
        while let Some(&node) = pending.last() {
            let waiting = pending.len();
            if !self.is_known(node) {
                let mut note = |part| pending.extend((!self.is_known(part)).then_some(part));
                match node {
                    Child::Type(ty) => ty.kind().for_each_child(&mut note),
                    Child::Attribute(attribute) => attribute.kind().for_each_child(&mut note),
                    Child::Location(location) => note(Child::Attribute(location.anchor())),
                    Child::Affine(expr) => expr.kind().for_each_child(&mut note),
                    Child::Owner(_) | Child::Text(_) => {}
                }
                if pending.len() > waiting {
                    continue;
                }
                self.make(node)?;
            }
            pending.pop();
        }
        Ok(())
    }

    fn is_known(&self, node: Child<'_>) -> bool {
        match node {
            Child::Type(ty) => self.types.contains_key(&ty.0.address()),
            Child::Attribute(attribute) => self.attributes.contains_key(&attribute.0.address()),
            Child::Location(location) => self.is_known(Child::Attribute(location.anchor())),
            Child::Affine(expr) => self.expressions.contains_key(&expr.0.address()),
            Child::Owner(_) | Child::Text(_) => true,
        }
    }

    /// Makes a node whose parts are known.
    fn make(&mut self, node: Child<'_>) -> Result<()> {
        match node {
            Child::Type(ty) => _ = self.types.insert(ty.0.address(), self.new_type(ty)?),
            Child::Attribute(old) => {
                self.attributes.insert(old.0.address(), self.new_attribute(old)?);
            }
            Child::Affine(expr) => {
                self.expressions.insert(expr.0.address(), self.new_expression(expr)?);
            }
            Child::Location(_) | Child::Owner(_) | Child::Text(_) => {}
        }
        Ok(())
    }

    fn known_type(&self, ty: Type<'_>) -> Type<'c> {
        self.types[&ty.0.address()]
    }

    fn known(&self, attribute: Attribute<'_>) -> Attribute<'c> {
        self.attributes[&attribute.0.address()]
    }

    fn known_expression(&self, expr: AffineExpr<'_>) -> AffineExpr<'c> {
        self.expressions[&expr.0.address()]
    }

    fn known_string(&self, string: StringAttr<'_>) -> StringAttr<'c> {
        self.known(string.into()).as_string().expect("the copy of a string is one")
    }

    fn known_location(&self, location: Location<'_>) -> Location<'c> {
        location.with_anchor(self.known(location.anchor()))
    }

    fn known_mentions(&self, text: Opaque<'_>) -> List<Mention<'c>> {
        each(text.mentions, |Mention { start, end, value }| Mention {
            start,
            end,
            value: self.known(value),
        })
    }

    fn new_type(&self, old: Type<'_>) -> Result<Type<'c>> {
        let context = self.context;
        let (ty, attribute) = (|ty| self.known_type(ty), |attribute| self.known(attribute));
        match old.kind() {
            TypeKind::Integer { width, signedness } => {
                Type::integer_with(context, width, signedness)
            }
            TypeKind::Index => Ok(Type::index(context)),
            TypeKind::Float(format) => Ok(Type::float(context, format)),
            TypeKind::None => Ok(Type::none(context)),
            TypeKind::Complex(part) => Type::complex(ty(part)),
            TypeKind::Tuple(types) => Type::tuple(context, &each(types, ty)),
            TypeKind::Function { inputs, results } => {
                Type::function(context, &each(inputs, ty), &each(results, ty))
            }
            TypeKind::Graph { inputs, results } => {
                Type::graph(context, &each(inputs, ty), &each(results, ty))
            }
            TypeKind::Vector { shape, scalable: [], element } => Type::vector(shape, ty(element)),
            TypeKind::Vector { shape, scalable, element } => {
                Type::scalable_vector(shape, scalable, ty(element))
            }
            TypeKind::Tensor { shape, element, encoding } => {
                Type::tensor_with(shape, ty(element), encoding.map(attribute))
            }
            TypeKind::UnrankedTensor { element } => Type::unranked_tensor(ty(element)),
            TypeKind::MemRef { shape, element, layout, memory_space } => {
                let (layout, memory_space) = (layout.map(attribute), memory_space.map(attribute));
                Type::memref_with(shape, ty(element), layout, memory_space)
            }
            TypeKind::UnrankedMemRef { element, memory_space } => {
                Type::unranked_memref(ty(element), memory_space.map(attribute))
            }
            TypeKind::Opaque(text) => {
                let mentions = self.known_mentions(text);
                Type::from_opaque_text(self.known_string(text.dialect), text.body, &mentions)
            }
            TypeKind::Dialect { name, parameters } => {
                Type::dialect(context.type_name(name.as_str()), &each(parameters, attribute))
            }
        }
    }

    fn new_attribute(&self, old: Attribute<'_>) -> Result<Attribute<'c>> {
        let context = self.context;
        if old.context() == context {
            return OwnedAttribute::from(old).get(context);
        }
        let (known_type, known) = (|ty| self.known_type(ty), |attribute| self.known(attribute));
        match old.kind() {
            AttributeKind::Unit => Ok(Attribute::unit(context)),
            AttributeKind::Integer { ty, value: IntegerValue::Small(value) } => {
                Attribute::wrapping_integer(known_type(ty), value)
            }
            AttributeKind::Integer { ty, value } => {
                Attribute::wrapping_big_integer(known_type(ty), &value.to_big())
            }
            AttributeKind::Float { value, .. } => Ok(Attribute::from_float(context, value)),
            AttributeKind::String { bytes, ty: None } => Ok(Attribute::string(context, bytes)),
            AttributeKind::String { bytes, ty: Some(ty) } => {
                Attribute::typed_string(bytes, known_type(ty))
            }
            AttributeKind::Type(ty) => Attribute::from_type(known_type(ty)),
            AttributeKind::Array(elements) => Attribute::array(context, &each(elements, known)),
            AttributeKind::Dictionary(entries) => {
                let entries = each(entries, |NamedAttribute { name, value }| NamedAttribute {
                    name: self.known_string(name),
                    value: known(value),
                });
                Dictionary::new(context, &entries).map(Attribute::from)
            }
            AttributeKind::SymbolRef { root, nested } => {
                let nested = each(nested, |name| self.known_string(name));
                Attribute::symbol_ref(self.known_string(root), &nested)
            }
            AttributeKind::AffineMap(map) => {
                let results = each(map.results, |expr| self.known_expression(expr));
                Attribute::affine_map(context, map.dims, map.symbols, &results)
            }
            AttributeKind::IntegerSet(set) => {
                let constraints =
                    each(set.constraints, |AffineConstraint { expr, is_equality }| {
                        AffineConstraint { expr: self.known_expression(expr), is_equality }
                    });
                Attribute::integer_set(context, set.dims, set.symbols, &constraints)
            }
            AttributeKind::Strided { offset, strides } => {
                Ok(Attribute::strided(context, offset, strides))
            }
            AttributeKind::DenseArray(array) => {
                Attribute::dense_array(known_type(array.element_type()), array.bytes())
            }
            AttributeKind::Dense(dense) => {
                Attribute::dense_from_bytes(known_type(dense.ty()), dense.bytes())
            }
            AttributeKind::DenseStrings { ty, strings } => {
                Attribute::dense_strings(known_type(ty), strings)
            }
            AttributeKind::DenseResource { ty, resource } => {
                Attribute::dense_resource(known_type(ty), self.resource(resource, known_type(ty))?)
            }
            AttributeKind::Sparse { ty, indices, values } => {
                Attribute::sparse(known_type(ty), known(indices), known(values))
            }
            AttributeKind::Distinct { referenced, .. } => {
                let key = (old.context().id(), old.0.address());
                self.counterpart(key, || Attribute::distinct(known(referenced)))
            }
            AttributeKind::Location(kind) => self.new_location(kind).map(Location::to_attribute),
            AttributeKind::Opaque { text, ty: Some(ty) } if old.is_foreign_elements() => {
                Attribute::foreign_elements(text.body, known_type(ty))
            }
            AttributeKind::Opaque { text, ty } => {
                let (dialect, mentions) =
                    (self.known_string(text.dialect), self.known_mentions(text));
                Attribute::from_opaque_text(dialect, text.body, &mentions, ty.map(known_type))
            }
            AttributeKind::Dialect { name, parameters, ty } => {
                let name = context.attribute_name(name.as_str());
                Attribute::dialect(name, &each(parameters, known), ty.map(known_type))
            }
        }
    }

    fn new_location(&self, old: LocationKind<'_>) -> Result<Location<'c>> {
        let known = |location| self.known_location(location);
        match old {
            LocationKind::Unknown => Ok(Location::unknown(self.context)),
            LocationKind::File { file, line, column, end_line, end_column } => {
                Ok(Location::range(self.known_string(file), (line, column), (end_line, end_column)))
            }
            LocationKind::Name { name, child } => {
                Location::named(self.known_string(name), known(child))
            }
            LocationKind::CallSite { callee, caller } => {
                Location::call_site(known(callee), known(caller))
            }
            LocationKind::Fused { locations, metadata } => {
                let metadata = metadata.map(|metadata| self.known(metadata));
                Location::fused(self.context, &each(locations, known), metadata)
            }
        }
    }

    fn new_expression(&self, old: AffineExpr<'_>) -> Result<AffineExpr<'c>> {
        Ok(match old.kind() {
            AffineKind::Dim(position) => AffineExpr::dim(self.context, position),
            AffineKind::Symbol(position) => AffineExpr::symbol(self.context, position),
            AffineKind::Constant(value) => AffineExpr::constant(self.context, value),
            AffineKind::Binary(op, left, right) => {
                let (left, right) = (self.known_expression(left), self.known_expression(right));
                AffineExpr::unsimplified(op, left, right)?
            }
        })
    }

    /// The counterpart of a resource. It is kept in an attribute, of any shaped type `ty`.
    fn resource(&self, old: Resource<'_>, ty: Type<'c>) -> Result<Resource<'c>> {
        let make = || Attribute::dense_resource(ty, Resource::new(self.context, old.name()));
        let holder = self.counterpart((old.context().id(), old.address()), make)?;
        let AttributeKind::DenseResource { resource, .. } = holder.kind() else {
            unreachable!("no attribute has the address of a resource")
        };
        if let Some(blob) = old.blob().filter(|_| resource.blob().is_none()) {
            // It fails only if another thread has just set the same.
            _ = resource.set_blob(blob.clone());
        }
        Ok(resource)
    }

    fn counterpart(
        &self,
        key: (u64, usize),
        make: impl FnOnce() -> Result<Attribute<'c>>,
    ) -> Result<Attribute<'c>> {
        let Counterparts(all) = self.context.state();
        let lock = || all.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lock().get(&key).copied();
        let new = known.map_or_else(|| make().map(OwnedAttribute::from), Ok)?;
        lock().entry(key).or_insert(new).get(self.context)
    }
}

fn each<T: Copy, U>(items: &[T], copy: impl Fn(T) -> U) -> List<U> {
    items.iter().copied().map(copy).collect()
}
