//! Printing types, and the text of opaque types and attributes.

use super::{Item, Printer};
use crate::ir::{Attribute, DYNAMIC, Opaque, Parametric, Signedness, Type, TypeKind};
use crate::{Name, NameKind, Result};

impl<'c> Printer<'_, 'c> {
    /// A type.
    #[inline]
    pub fn ty(&mut self, ty: Type<'c>) {
        if ty.may_alias() {
            self.aliased(Item::Type(ty), |printer| printer.type_in_place(ty));
        } else {
            self.type_in_place(ty);
        }
    }

    /// A dialect's type without its name, if it has parameters to write. Any other type prints as
    /// usual.
    pub fn stripped_type(&mut self, ty: Type<'c>) {
        let TypeKind::Dialect { name, parameters } = ty.kind() else { return self.ty(ty) };
        let in_place = |printer: &mut Self| {
            let start = printer.out.len();
            printer.holding_back(|printer| {
                printer.parameters_by(name.interface::<dyn Parametric>(), parameters)
            });
            if printer.out.len() == start {
                printer.type_in_place(ty);
            }
        };
        if ty.may_alias() { self.aliased(Item::Type(ty), in_place) } else { in_place(self) }
    }

    /// `(inputs) -> results`, without the need to intern a function type.
    pub fn function_type(
        &mut self,
        inputs: impl IntoIterator<Item = Type<'c>>,
        results: impl IntoIterator<Item = Type<'c>>,
    ) {
        self.out.push(b'(');
        self.list(inputs, Self::ty);
        self.text(") -> ");
        self.result_types(results);
    }

    /// What follows the arrow of a function type: in parentheses, unless it is one type and not a
    /// function.
    pub fn result_types(&mut self, results: impl IntoIterator<Item = Type<'c>>) {
        let mut results = results.into_iter().fuse();
        match [results.next(), results.next()] {
            [Some(only), None]
                if !matches!(only.kind(), TypeKind::Function { .. } | TypeKind::Graph { .. }) =>
            {
                self.ty(only)
            }
            first => {
                self.out.push(b'(');
                self.list(first.into_iter().flatten().chain(results), Self::ty);
                self.out.push(b')');
            }
        }
    }

    /// A size, stride or offset: a number, or `?` for [`DYNAMIC`].
    #[inline]
    pub fn size(&mut self, size: i64) {
        if size == DYNAMIC { self.out.push(b'?') } else { self.integer(size) }
    }

    /// The default syntax of a dialect's type or attribute: `<parameters>`, or nothing if there are
    /// none.
    pub fn parameters(&mut self, parameters: &[Attribute<'c>]) {
        if !parameters.is_empty() {
            self.out.push(b'<');
            self.list(parameters.iter().copied(), Self::attribute);
            self.out.push(b'>');
        }
    }

    pub(super) fn type_in_place(&mut self, ty: Type<'c>) {
        match ty.kind() {
            TypeKind::Integer { width, signedness } => {
                match signedness {
                    Signedness::Signless => self.text("i"),
                    Signedness::Signed => self.text("si"),
                    Signedness::Unsigned => self.text("ui"),
                }
                self.integer(width);
            }
            TypeKind::Index => self.text("index"),
            TypeKind::Float(format) => self.text(format.keyword()),
            TypeKind::None => self.text("none"),
            TypeKind::Complex(element) => self.shaped("complex<", &[], &[], element, [None; 2]),
            TypeKind::Tuple(types) => {
                self.text("tuple<");
                self.list(types.iter().copied(), Self::ty);
                self.out.push(b'>');
            }
            TypeKind::Function { inputs, results } | TypeKind::Graph { inputs, results } => {
                self.function_type(inputs.iter().copied(), results.iter().copied());
            }
            TypeKind::Vector { shape, scalable, element } => {
                self.shaped("vector<", shape, scalable, element, [None; 2])
            }
            TypeKind::Tensor { shape, element, encoding } => {
                self.shape_and_element("tensor<", shape, &[], element);
                if let Some(encoding) = encoding {
                    self.text(", ");
                    self.attribute(encoding);
                }
                self.out.push(b'>');
            }
            TypeKind::UnrankedTensor { element } => {
                self.shaped("tensor<*x", &[], &[], element, [None; 2])
            }
            TypeKind::MemRef { shape, element, layout, memory_space } => {
                self.shaped("memref<", shape, &[], element, [layout, memory_space])
            }
            TypeKind::UnrankedMemRef { element, memory_space } => {
                self.shaped("memref<*x", &[], &[], element, [memory_space, None])
            }
            TypeKind::Opaque(text) => self.opaque(b'!', text),
            TypeKind::Dialect { name, parameters } => self.instance(b'!', name, parameters),
        }
    }

    /// A dialect's type or attribute: `!d.name<…>`, or `!d<name …>` if that would not read back.
    pub(super) fn instance(
        &mut self,
        sigil: u8,
        name: Name<'c, impl NameKind>,
        parameters: &[Attribute<'c>],
    ) {
        self.holding_back(|printer| printer.instance_in_buffer(sigil, name, parameters));
    }

    fn instance_in_buffer(
        &mut self,
        sigil: u8,
        name: Name<'c, impl NameKind>,
        parameters: &[Attribute<'c>],
    ) {
        self.out.push(sigil);
        self.text(name.as_str());
        let end = self.out.len();
        self.parameters_by(name.interface::<dyn Parametric>(), parameters);
        if !matches!(self.out.get(end..), None | Some([] | [b'<', .., b'>'])) {
            self.out[end - name.as_str().len() + name.namespace().len()] = b'<';
            self.out.push(b'>');
        }
    }

    fn shaped(
        &mut self,
        opening: &str,
        shape: &[i64],
        scalable: &[bool],
        element: Type<'c>,
        extras: [Option<Attribute<'c>>; 2],
    ) {
        self.shape_and_element(opening, shape, scalable, element);
        for extra in extras.into_iter().flatten() {
            self.text(", ");
            self.attribute_eliding_default_type(extra);
        }
        self.out.push(b'>');
    }

    fn shape_and_element(
        &mut self,
        opening: &str,
        shape: &[i64],
        scalable: &[bool],
        element: Type<'c>,
    ) {
        self.text(opening);
        for (dimension, &size) in shape.iter().enumerate() {
            let scalable = scalable.get(dimension) == Some(&true);
            self.out.extend(scalable.then_some(b'['));
            self.size(size);
            self.out.extend(scalable.then_some(b']'));
            self.out.push(b'x');
        }
        self.ty(element);
    }

    /// Making the instance has asked for its hooks before, and would have failed on an error.
    pub(super) fn parameters_by(
        &mut self,
        hooks: Result<Option<&dyn Parametric>>,
        parameters: &[Attribute<'c>],
    ) {
        match hooks {
            Ok(Some(hooks)) => hooks.print(parameters, self),
            _ => self.parameters(parameters),
        }
    }

    pub(super) fn opaque(&mut self, sigil: u8, text: Opaque<'c>) {
        // In brackets, a final dash would make an arrow of the closing one.
        let dotted = reads_back_after_dot(text.body) || text.body.ends_with(b"-");
        self.make_room(text.body.len());
        self.out.push(sigil);
        self.out.extend_from_slice(text.dialect.as_bytes());
        self.out.push(if dotted { b'.' } else { b'<' });
        let mut done = 0;
        for mention in text.mentions {
            self.verbatim(&text.body[done..mention.start]);
            let item = Item::mentioned(text, mention);
            if !self.alias(item) {
                self.within_budget(item, |printer| printer.in_place(item));
            }
            done = mention.end;
        }
        self.verbatim(&text.body[done..]);
        self.out.extend((!dotted).then_some(b'>'));
    }
}

/// Whether `body` is a name, then at most one group in angle brackets.
fn reads_back_after_dot(body: &[u8]) -> bool {
    let name = body
        .iter()
        .take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_'))
        .count();
    if !body.first().is_some_and(u8::is_ascii_alphabetic)
        || !matches!(body[name..], [] | [b'<', .., b'>'])
    {
        return false;
    }
    let (mut depth, mut quoted) = (0usize, false);
    let inside = &body[..body.len() - 1];
    for at in memchr::memchr3_iter(b'"', b'<', b'>', inside) {
        match (quoted, body[at]) {
            (true, b'"') => {
                quoted =
                    inside[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
            }
            (false, b'"') => quoted = true,
            (false, b'<') => depth += 1,
            (false, _) if body[at - 1] == b'-' => {}
            (false, _) if depth == 1 => return false,
            (false, _) => depth -= 1,
            (true, _) => {}
        }
    }
    true
}
