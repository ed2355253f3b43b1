//! The custom form of a function.
//!
//! ```text
//! visibility? symbol-name '(' arguments ')' ('->' results)? ('attributes' dictionary)? region?
//! ```

use smallvec::SmallVec;

use super::{dictionaries, signature};
use crate::parser::{Argument, Delimiter, OpParser, ParsedOperation};
use crate::{Attribute, Diagnostic, Dictionary, NamedAttribute, Op, OpPrinter, RegionStyle, Type};

type Result<T = ()> = std::result::Result<T, Diagnostic>;

/// The attributes that the signature stands for.
const IN_SIGNATURE: [&str; 5] =
    ["sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs"];

/// The arguments or the results of a signature.
#[derive(Default)]
struct Side<'c> {
    types: SmallVec<[Type<'c>; 8]>,
    attributes: SmallVec<[Option<Dictionary<'c>>; 8]>,
}

impl<'c> Side<'c> {
    /// `type dictionary?`
    fn parse_unnamed(&mut self, parser: &mut OpParser<'c, '_>) -> Result {
        self.types.push(parser.ty()?);
        self.attributes.push(parser.at("{").then(|| parser.dictionary()).transpose()?);
        Ok(())
    }

    /// The dictionaries are kept only if one of them has an entry.
    fn store_attributes(&self, name: &str, op: &mut ParsedOperation<'c>) -> Result {
        if self.attributes.iter().flatten().any(|dictionary| !dictionary.is_empty()) {
            let context = op.name.context();
            let all: Vec<_> = self
                .attributes
                .iter()
                .map(|own| own.unwrap_or(Dictionary::empty(context)).into())
                .collect();
            op.properties.push(NamedAttribute::new(name, Attribute::array(context, &all)?));
        }
        Ok(())
    }
}

/// Reads a function in the form that `func.func` has.
pub fn parse<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Result {
    let context = parser.context();
    if let Some(visibility) =
        ["public", "private", "nested"].into_iter().find(|word| parser.eat_keyword(word))
    {
        op.properties
            .push(NamedAttribute::new("sym_visibility", Attribute::string(context, visibility)));
    }
    op.properties.push(NamedAttribute::new("sym_name", parser.symbol_name()?.into()));

    let (mut inputs, mut named) = (Side::default(), SmallVec::<[Argument; 4]>::new());
    parser.list(Delimiter::Paren, |parser| {
        match (parser.at("%"), named.is_empty(), inputs.types.is_empty()) {
            (true, true, false) => Err(parser.error("expected type instead of SSA identifier")),
            (false, false, _) => Err(parser.error("expected SSA identifier")),
            (true, ..) => parser.argument_with_attributes().map(|argument| {
                inputs.types.push(argument.ty);
                inputs.attributes.push(argument.attributes);
                named.push(argument);
            }),
            (false, ..) => {
                inputs.parse_unnamed(parser).and_then(|()| parser.optional_location()).map(drop)
            }
        }
    })?;
    let results = parse_results(parser)?;
    let ty = Type::function(context, &inputs.types, &results.types)?;
    op.properties.push(NamedAttribute::new("function_type", Attribute::from_type(ty)?));
    inputs.store_attributes("arg_attrs", op)?;
    results.store_attributes("res_attrs", op)?;

    let start = parser.offset();
    parser.optional_attribute_dictionary_with_keyword(&mut op.attributes)?;
    if let Some(name) =
        IN_SIGNATURE[..3].iter().find(|name| op.attributes.iter().any(|entry| entry.name == **name))
    {
        let cause = "is an inferred attribute and should not be specified in the explicit \
                     attribute dictionary";
        return Err(parser.error_at(start, format_args!("'{name}' {cause}")));
    }

    let start = parser.offset();
    op.regions.push(match parser.optional_region(&named)? {
        Some(body) if parser.module().region(body)?.is_empty() => {
            return Err(parser.error_at(start, "expected non-empty function body"));
        }
        Some(body) => body,
        None => parser.module_mut().create_region(),
    });
    Ok(())
}

fn parse_results<'c>(parser: &mut OpParser<'c, '_>) -> Result<Side<'c>> {
    let mut results = Side::default();
    if parser.eat("->") {
        match parser.at("(") {
            true => parser.list(Delimiter::Paren, |parser| results.parse_unnamed(parser))?,
            false => results.types.push(parser.ty()?),
        }
    }
    Ok(results)
}

/// Writes a function in the form that `func.func` has.
pub fn print<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    let (inputs, results) = signature(op).unwrap_or_default();
    let (arg_attrs, res_attrs) = (dictionaries(op, "arg_attrs"), dictionaries(op, "res_attrs"));
    printer.text(" ");
    if let Some(visibility) = op.attribute("sym_visibility").and_then(Attribute::as_string) {
        printer.keyword_or_string(visibility.as_bytes());
        printer.text(" ");
    }
    printer.symbol_name(op.symbol_name().map_or(&[][..], |name| name.as_bytes()));
    printer.text("(");
    match op.body() {
        Some(entry) => printer.list(entry.arguments().enumerate(), |printer, (index, argument)| {
            printer.argument(argument, entries(arg_attrs, index));
        }),
        None => print_unnamed(inputs, arg_attrs, printer),
    }
    printer.text(")");
    if let [first, others @ ..] = results {
        let is_bare =
            others.is_empty() && first.as_function().is_none() && entries(res_attrs, 0).is_empty();
        printer.text(if is_bare { " -> " } else { " -> (" });
        print_unnamed(results, res_attrs, printer);
        printer.text(if is_bare { "" } else { ")" });
    }
    printer.attribute_dictionary_with_keyword(op.attributes(), &IN_SIGNATURE);
    if let Some(body) = op.region(0).filter(|body| !body.is_empty()) {
        printer.text(" ");
        printer.region(body, RegionStyle::BODY);
    }
}

fn print_unnamed<'c>(
    types: &[Type<'c>],
    attributes: Option<&[Attribute<'c>]>,
    printer: &mut OpPrinter<'_, '_, 'c>,
) {
    printer.list(types.iter().enumerate(), |printer, (index, &ty)| {
        printer.ty(ty);
        printer.attribute_dictionary(entries(attributes, index).iter().copied(), &[]);
    });
}

fn entries<'c>(dictionaries: Option<&[Attribute<'c>]>, index: usize) -> &'c [NamedAttribute<'c>] {
    dictionaries.and_then(|all| all.get(index)?.as_dictionary()).map_or(&[], Dictionary::entries)
}
