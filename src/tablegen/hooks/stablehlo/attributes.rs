//! The attributes whose parsers are written in C++.

use super::convolution::Convolution;
use super::fields::{expect_label, parse_sizes};
use super::record::Field::{Dimensions, Float, Number, Required};
use super::record::Record;
use super::{Result, convolution, dot};
use crate::define::ints;
use crate::parser::{Delimiter, ParseAttribute, Parser};
use crate::{Attribute, AttributeName, Kind, Parametric, Printer, Stage, Type};

const GATHER: Record = Record {
    name: "stablehlo.gather",
    fields: &[
        ("offset_dims", Dimensions),
        ("collapsed_slice_dims", Dimensions),
        ("operand_batching_dims", Dimensions),
        ("start_indices_batching_dims", Dimensions),
        ("start_index_map", Dimensions),
        ("index_vector_dim", Number),
    ],
    shows_zeros: false,
};

const SCATTER: Record = Record {
    name: "stablehlo.scatter",
    fields: &[
        ("update_window_dims", Dimensions),
        ("inserted_window_dims", Dimensions),
        ("input_batching_dims", Dimensions),
        ("scatter_indices_batching_dims", Dimensions),
        ("scatter_dims_to_operand_dims", Dimensions),
        ("index_vector_dim", Number),
    ],
    shows_zeros: false,
};

const ALIAS: Record = Record {
    name: "stablehlo.output_operand_alias",
    fields: &[
        ("output_tuple_indices", Dimensions),
        ("operand_index", Number),
        ("operand_tuple_indices", Dimensions),
    ],
    shows_zeros: true,
};

const ACCURACY: Record = Record {
    name: "stablehlo.result_accuracy",
    fields: &[("atol", Float), ("rtol", Float), ("ulps", Number), ("mode", Required)],
    shows_zeros: false,
};

const RAGGED_DOT: Record = Record {
    name: "chlo.ragged_dot",
    fields: &[
        ("lhs_batching_dimensions", Dimensions),
        ("rhs_batching_dimensions", Dimensions),
        ("lhs_contracting_dimensions", Dimensions),
        ("rhs_contracting_dimensions", Dimensions),
        ("lhs_ragged_dimensions", Dimensions),
        ("rhs_group_dimensions", Dimensions),
    ],
    shows_zeros: false,
};

const BOUNDS: Record =
    Record { name: "stablehlo.bounds", fields: &[("bounds", Dimensions)], shows_zeros: true };

pub(super) fn add_chlo(stage: &mut Stage) {
    add(stage, RAGGED_DOT.name, RAGGED_DOT);
}

pub(super) fn add_stablehlo(stage: &mut Stage) {
    for record in [ACCURACY, ALIAS, dot::NUMBERS, GATHER, SCATTER] {
        add(stage, record.name, record);
    }
    add(stage, convolution::NUMBERS.name, Convolution);
    if add(stage, BOUNDS.name, Bounds) {
        add(stage, "stablehlo.type_extensions", Bounds);
    }
}

/// Adds an attribute unless the dialect has it, and says whether it did.
fn add<M>(stage: &mut Stage, name: &'static str, model: M) -> bool
where
    M: Parametric + ParseAttribute + Copy + 'static,
{
    let is_new = stage.declared_names(Kind::Attribute).all(|declared| declared != name);
    if is_new {
        let mut target = stage.add_attribute(name);
        target.attach::<dyn Parametric>(model).attach::<dyn ParseAttribute>(OrText(model));
    }
    is_new
}

/// Keeps as text what the parser inside cannot read. A dialect's file does not describe these
/// attributes, so only the text can show that one is different in this version of the dialect.
struct OrText<P>(P);

impl<P: ParseAttribute> ParseAttribute for OrText<P> {
    fn parse<'c>(
        &self,
        parser: &mut Parser<'c, '_>,
        name: AttributeName<'c>,
        ty: Option<Type<'c>>,
    ) -> Result<Attribute<'c>> {
        parser.attribute_or_text(name.as_str(), ty, |parser| self.0.parse(parser, name, ty))
    }
}

/// `#stablehlo.bounds<4, ?>`, which is also read as `#stablehlo.type_extensions<bounds = [4, ?]>`.
#[derive(Clone, Copy)]
struct Bounds;

impl Parametric for Bounds {
    fn verify(&self, parameters: &[Attribute<'_>]) -> crate::Result<()> {
        BOUNDS.verify(parameters)
    }

    fn print<'c>(&self, parameters: &[Attribute<'c>], printer: &mut Printer<'_, 'c>) {
        printer.text("<");
        printer.list(parameters.iter().copied().flat_map(ints), Printer::size);
        printer.text(">");
    }
}

impl ParseAttribute for Bounds {
    fn parse<'c>(
        &self,
        parser: &mut Parser<'c, '_>,
        name: AttributeName<'c>,
        _: Option<Type<'c>>,
    ) -> Result<Attribute<'c>> {
        let sizes = match name.as_str() == BOUNDS.name {
            true => parse_sizes(parser, Delimiter::Angle)?,
            false => parser.in_angles(|parser| {
                expect_label(parser, "bounds")?;
                parse_sizes(parser, Delimiter::Square)
            })?,
        };
        BOUNDS.make(parser.context(), &[sizes])
    }
}
