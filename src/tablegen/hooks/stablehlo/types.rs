//! The directives that shorten the types of an operation.
//!
//! Most write a function type where their short form would lose something. Their last argument is
//! the type of the result, and the others are those of the operands.

use smallvec::{SmallVec, smallvec};

use super::Result;
use crate::define::{Directive, DirectiveHook, Parsing, Printing};
use crate::parser::{OpParser, Parser};
use crate::{OpPrinter, Type, TypeKind};

type Types<'c> = SmallVec<[Type<'c>; 4]>;

/// One type for the operands and the result.
pub(super) const SAME: DirectiveHook = DirectiveHook::new(
    Directive {
        name: "SameOperandsAndResultType",
        parse: |parser, parts| {
            let signature = Signature::parse_same(parser, parts.argument_count() - 1)?;
            signature.distribute(parts);
            Ok(())
        },
        print: |printer, parts| Signature::of(parts, 0).print_same(printer),
    },
    &["type, type", "type, type, type", "type, type, type, type"],
);

/// The same, for any number of operands.
pub(super) const VARIADIC_SAME: DirectiveHook = DirectiveHook::new(
    Directive {
        name: "VariadicSameOperandsAndResultType",
        parse: |parser, parts| {
            let signature = Signature::parse_same(parser, parts.operands(0).count())?;
            signature.operands.into_iter().for_each(|ty| parts.push_type(1, ty));
            signature.results.into_iter().for_each(|ty| parts.push_type(2, ty));
            Ok(())
        },
        print: |printer, parts| Signature::of(parts, 1).print_same(printer),
    },
    &["ref operand*, type*, type"],
);

/// A tensor of complex numbers, whose two parts are the operands.
pub(super) const COMPLEX: DirectiveHook = DirectiveHook::new(
    Directive { name: "ComplexOpType", parse: parse_complex, print: print_complex },
    &["type, type, type"],
);

/// The type of the condition, and one for the choices and the result.
pub(super) const SELECT: DirectiveHook = DirectiveHook::new(
    Directive { name: "SelectOpType", parse: parse_select, print: print_select },
    &["type, type, type, type"],
);

/// The types of the operands, which are those of the results.
pub(super) const PAIRWISE: DirectiveHook = DirectiveHook::new(
    Directive {
        name: "PairwiseOpType",
        parse: |parser, parts| {
            let mut types = Types::new();
            parser.type_list(&mut types)?;
            for argument in [0, 1] {
                types.iter().for_each(|&ty| parts.push_type(argument, ty));
            }
            Ok(())
        },
        print: |printer, parts| printer.types(parts.types(0)),
    },
    &["type*, type*"],
)
.printable(|parts| parts.types(0).len() > 0 && parts.types(0).eq(parts.types(1)));

/// A tuple, whose members are the operands.
pub(super) const TUPLE: DirectiveHook = DirectiveHook::new(
    Directive {
        name: "TupleOpType",
        parse: |parser, parts| {
            let (start, tuple) = (parser.offset(), parser.ty()?);
            let members = tuple.as_tuple();
            let members = members.ok_or_else(|| parser.error_at(start, "expected a tuple type"))?;
            members.iter().for_each(|&ty| parts.push_type(0, ty));
            parts.push_type(1, tuple);
            Ok(())
        },
        print: |printer, parts| printer.types(parts.types(1)),
    },
    &["type*, type"],
)
.printable(|parts| {
    let members = parts.types(1).next().and_then(Type::as_tuple);
    members.is_some_and(|members| members.iter().copied().eq(parts.types(0)))
});

struct Signature<'c> {
    operands: Types<'c>,
    results: Types<'c>,
}

impl<'c> Signature<'c> {
    /// The types of the directive's arguments from `first` on.
    fn of(parts: Printing<'_, '_, 'c>, first: usize) -> Self {
        let last = parts.argument_count() - 1;
        let operands = (first..last).flat_map(|argument| parts.types(argument)).collect();
        Signature { operands, results: parts.types(last).collect() }
    }

    /// Reads a function type with `count` inputs, or else the short form. `expand` gets the first
    /// type of that, and reads any rest.
    fn parse<'s>(
        parser: &mut Parser<'c, 's>,
        count: usize,
        expand: impl FnOnce(&mut Parser<'c, 's>, Type<'c>) -> Result<Self>,
    ) -> Result<Self> {
        let (start, ty) = (parser.offset(), parser.ty()?);
        match ty.as_function() {
            None => expand(parser, ty),
            Some((inputs, results @ [_])) if inputs.len() == count => {
                Ok(Signature { operands: inputs.into(), results: results.into() })
            }
            Some(_) => Err(parser.error_at(
                start,
                format_args!("expected the types of {count} operands and one result, not '{ty}'"),
            )),
        }
    }

    fn parse_same(parser: &mut Parser<'c, '_>, count: usize) -> Result<Self> {
        Self::parse(parser, count, |_, ty| {
            Ok(Signature { operands: smallvec![ty; count], results: smallvec![ty] })
        })
    }

    /// Gives one type to each argument of the directive.
    fn distribute(self, parts: &mut Parsing<'_, 'c, '_>) {
        for (argument, ty) in self.operands.into_iter().chain(self.results).enumerate() {
            parts.push_type(argument, ty);
        }
    }

    /// Writes the short form, if there is one that would not be taken for a function type.
    fn print(&self, printer: &mut OpPrinter<'_, '_, 'c>, short: Option<&[Type<'c>]>) {
        match short.filter(|types| types.iter().all(|ty| ty.as_function().is_none())) {
            Some(types) => printer.types(types.iter().copied()),
            None => {
                printer.function_type(self.operands.iter().copied(), self.results.iter().copied());
            }
        }
    }

    fn print_same(&self, printer: &mut OpPrinter<'_, '_, 'c>) {
        let are_same = self.operands.iter().all(|&ty| self.results[..] == [ty]);
        self.print(printer, are_same.then_some(&self.results));
    }
}

/// The type of the real parts of a tensor of complex numbers.
fn real_parts(ty: Type<'_>) -> Option<Type<'_>> {
    let TypeKind::Complex(real) = ty.as_shaped()?.element.kind() else { return None };
    ty.with_element(real).ok()
}

fn parse_complex<'c, 's>(parser: &mut OpParser<'c, 's>, parts: &mut Parsing<'_, 'c, 's>) -> Result {
    let start = parser.offset();
    let signature = Signature::parse(parser, 2, |parser, ty| match real_parts(ty) {
        Some(real) => Ok(Signature { operands: smallvec![real; 2], results: smallvec![ty] }),
        None => Err(parser.error_at(start, "expected a tensor of complex numbers")),
    })?;
    signature.distribute(parts);
    Ok(())
}

fn print_complex<'a, 'c>(printer: &mut OpPrinter<'_, 'a, 'c>, parts: Printing<'_, 'a, 'c>) {
    let signature = Signature::of(parts, 0);
    let real = signature.results.first().copied().and_then(real_parts);
    let are_parts = signature.operands.iter().all(|&ty| Some(ty) == real);
    signature.print(printer, are_parts.then_some(&signature.results));
}

fn parse_select<'c, 's>(parser: &mut OpParser<'c, 's>, parts: &mut Parsing<'_, 'c, 's>) -> Result {
    let signature = Signature::parse(parser, 3, |parser, condition| {
        parser.expect(",")?;
        let ty = parser.ty()?;
        Ok(Signature { operands: smallvec![condition, ty, ty], results: smallvec![ty] })
    })?;
    signature.distribute(parts);
    Ok(())
}

fn print_select<'a, 'c>(printer: &mut OpPrinter<'_, 'a, 'c>, parts: Printing<'_, 'a, 'c>) {
    let signature = Signature::of(parts, 0);
    let short = match (&signature.operands[..], &signature.results[..]) {
        (&[condition, first, second], &[ty]) if first == ty && second == ty => {
            Some([condition, ty])
        }
        _ => None,
    };
    signature.print(printer, short.as_ref().map(|types| &types[..]));
}
