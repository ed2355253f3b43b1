//! `cf.switch`.

use std::iter::Take;

use num_bigint::Sign;

use crate::define::*;
use crate::parser::{Delimiter, MAX_LITERAL_BITS, OpParser};
use crate::{
    Attribute, BigInt, BlockId, Builder, Diagnostic, Effects, Op, OpId, OpPrinter, Result, Traits,
    Type, ValueId,
};

attribute_kind! {
    /// The `case_values` of a switch.
    pub struct CaseValues("integer elements attribute"): attr::Any,
        |values| values.as_dense().is_some_and(|dense| dense.element_type().is_integer() || dense.element_type().is_index());
}

operations! {
    /// Goes to the block of the case that equals an integer, or else to the default block.
    pub struct SwitchOp("cf.switch") {
        operand flag: ANY_INTEGER;
        operand[variadic] default_operands as "defaultOperands": ANY;
        /// Those of all cases; [`operands_by_case`](Self::operands_by_case) divides them.
        operand[variadic] case_operands as "caseOperands": ANY;
        attribute[optional] case_values: CaseValues;
        attribute case_operand_segments: attr::DenseI32Array;
        successor default_destination as "defaultDestination";
        successor[variadic] case_destinations as "caseDestinations";
    } with {
        traits: Traits::TERMINATOR,
        effects: Effects::NONE,
        format: "$flag `:` type($flag) `,` `[` `\n`
                 custom<Cases>(ref(type($flag)), $case_values, $case_operand_segments,
                               $defaultDestination, $defaultOperands, type($defaultOperands),
                               $caseDestinations, $caseOperands, type($caseOperands))
                 `]` attr-dict",
        directives: &[Directive { name: "Cases", parse: parse_cases, print: print_cases }],
        verify: verify,
        patterns: super::patterns::switch,
    }
}

// The positions of the directive's arguments. A destination is followed by its operands and their
// types.
const FLAG_TYPE: usize = 0;
const VALUES: usize = 1;
const SEGMENTS: usize = 2;
const DEFAULT: usize = 3;
const CASES: usize = 6;

impl<'a, 'c> SwitchOp<'a, 'c> {
    /// Builds one from its default block and its cases, each with the values passed to it.
    /// A case must [fit](Type::check_integer) the type of `flag`.
    pub fn create(
        builder: &mut Builder<'_, 'c>,
        flag: ValueId,
        default: (BlockId, &[ValueId]),
        cases: &[(i64, BlockId, &[ValueId])],
    ) -> Result<OpId> {
        let ty = builder.value(flag)?.ty();
        let cases = cases.iter().map(|case| Ok((Attribute::integer(ty, case.0)?, case.1, case.2)));
        let cases: Result<Vec<_>> = cases.collect();
        let cases = cases.map_err(|error| error.during("in a case of 'cf.switch'"))?;
        Self::from_attributes(builder, flag, default, &cases)
    }

    /// Like [`create`](Self::create), for cases of any width.
    pub(super) fn from_attributes(
        builder: &mut Builder<'_, 'c>,
        flag: ValueId,
        default: (BlockId, &[ValueId]),
        cases: &[(Attribute<'c>, BlockId, &[ValueId])],
    ) -> Result<OpId> {
        let values: Vec<_> = cases.iter().map(|case| case.0).collect();
        let values = case_values(builder.value(flag)?.ty(), &values)?;
        let blocks: Vec<_> = cases.iter().map(|case| case.1).collect();
        let operands: Vec<_> = cases.iter().flat_map(|case| case.2).copied().collect();
        let sizes: Vec<_> = cases.iter().map(|case| case.2.len() as i32).collect();
        let segments = Attribute::i32_array(builder.context(), &sizes);
        let draft = Self::build(builder, flag, default.1, &operands, segments, default.0, &blocks);
        values
            .into_iter()
            .fold(draft, |draft, values| draft.attribute("case_values", values))
            .finish()
    }

    /// The value of each case, as an integer attribute.
    pub fn cases(self) -> impl Iterator<Item = Attribute<'c>> {
        let dense = self.case_values().and_then(Attribute::as_dense);
        dense
            .into_iter()
            .flat_map(|dense| (0..dense.len()).filter_map(move |index| dense.get(index)))
    }

    /// What is passed to the block of each case.
    pub fn operands_by_case(self) -> impl Iterator<Item = Take<Values<'a, 'c>>> {
        let mut rest = self.case_operands();
        ints(self.case_operand_segments()).map(move |size| {
            let own = rest.clone().take(size as usize);
            rest.by_ref().take(size as usize).for_each(drop);
            own
        })
    }
}

fn case_values<'c>(ty: Type<'c>, values: &[Attribute<'c>]) -> Result<Option<Attribute<'c>>> {
    (!values.is_empty())
        .then(|| Attribute::dense(Type::vector(&[values.len() as i64], ty)?, values))
        .transpose()
}

fn verify(op: Op<'_, '_>) -> Result<(), Diagnostic> {
    let switch = SwitchOp(op);
    let (sizes, cases) = (ints(switch.case_operand_segments()), switch.case_destinations().len());
    let (total, operands) = (sizes.clone().sum::<i64>(), switch.case_operands().len());
    if sizes.clone().any(|size| size < 0) || total != operands as i64 || sizes.count() != cases {
        return Err(op.error(format_args!(
            "'case_operand_segments' must divide its {operands} case operands among its {cases} \
             case destinations"
        )));
    }
    let default = switch.default_operands().take(usize::MAX);
    super::operations::verify_arguments(
        op,
        [default].into_iter().chain(switch.operands_by_case()),
    )?;

    let (flag, values) = (switch.flag().ty(), switch.case_values().and_then(Attribute::as_dense));
    if let Some(ty) = values.map(|values| values.element_type()).filter(|&ty| ty != flag) {
        return Err(
            op.error(format_args!("'flag' type ('{flag}') should match case value type ('{ty}')"))
        );
    }
    match values.map_or(0, |values| values.len()) {
        count if count == cases as u64 => Ok(()),
        count => Err(op.error(format_args!(
            "number of case values ({count}) should match number of case destinations ({cases})"
        ))),
    }
}

/// `'default' ':' destination (',' integer ':' destination)*`
fn parse_cases<'c, 's>(
    parser: &mut OpParser<'c, 's>,
    parts: &mut Parsing<'_, 'c, 's>,
) -> Result<(), Diagnostic> {
    let Some((ty, Some(width))) =
        parts.types(FLAG_TYPE).find(|ty| ty.is_integer()).map(|ty| (ty, ty.bit_width()))
    else {
        return Err(Diagnostic::error("invalid kind of type specified: 'flag' must be integer"));
    };
    parser.expect_keyword("default")?;
    parse_destination(parser, parts, DEFAULT)?;
    let (mut values, mut sizes) = (Vec::new(), Vec::new());
    while parser.eat(",") {
        let start = parser.offset();
        if width > MAX_LITERAL_BITS {
            return Err(parser.error(format_args!(
                "the values of cases are limited to {MAX_LITERAL_BITS} bits"
            )));
        }
        parser.spend(ty.storage_size().unwrap_or(0), "the cases of very wide switches")?;
        // An alias brings a type of its own, in which its value may not fit the flag.
        let value = parser.attribute_of_type(ty)?;
        if value.as_integer().is_none() || value.ty() != Some(ty) {
            return Err(
                parser.error_at(start, format_args!("expected integer value of type '{ty}'"))
            );
        }
        values.push(value);
        sizes.push(parse_destination(parser, parts, CASES)?);
    }
    if let Some(values) = case_values(ty, &values)? {
        parts.set_attribute(VALUES, values);
    }
    parts.set_attribute(SEGMENTS, Attribute::i32_array(parser.context(), &sizes));
    Ok(())
}

/// `':' successor ('(' operands ':' types ')')?`. Returns the number of operands.
fn parse_destination<'c, 's>(
    parser: &mut OpParser<'c, 's>,
    parts: &mut Parsing<'_, 'c, 's>,
    argument: usize,
) -> Result<i32, Diagnostic> {
    parser.expect(":")?;
    parts.push_successor(argument, parser.successor()?);
    let (mut operands, mut types) = (Vec::new(), Vec::new());
    if parser.eat("(") {
        parser.operand_list(Delimiter::None, &mut operands)?;
        parser.expect(":")?;
        parser.type_list(&mut types)?;
        if operands.len() != types.len() {
            return Err(parser.error(format_args!(
                "{} operands present, but expected {}",
                operands.len(),
                types.len()
            )));
        }
        parser.expect(")")?;
    }
    for (&operand, ty) in operands.iter().zip(types) {
        parts.push_operand(argument + 1, operand);
        parts.push_type(argument + 2, ty);
    }
    Ok(operands.len() as i32)
}

fn print_cases<'a, 'c>(printer: &mut OpPrinter<'_, 'a, 'c>, parts: Printing<'_, 'a, 'c>) {
    let switch = SwitchOp(parts.op());
    printer.text("  default: ");
    printer.successor_and_operands(switch.default_destination(), switch.default_operands());
    // MLIR writes every case as unsigned, and reads it as a signed 64-bit number. Its spelling is
    // kept where it means the same and reads back.
    let unsigned_width = switch.flag().ty().signless_width().filter(|&width| width < 64);
    for ((value, block), operands) in
        switch.cases().zip(switch.case_destinations()).zip(switch.operands_by_case())
    {
        let mut value = value.as_integer().map(|value| value.to_big()).unwrap_or_default();
        if let Some(width) = unsigned_width.filter(|_| value.sign() == Sign::Minus) {
            value += BigInt::from(1) << width;
        }
        printer.text(",");
        printer.newline();
        printer.text(&format!("  {value}: "));
        printer.successor_and_operands(block, operands);
    }
    if switch.case_values().is_some() {
        printer.newline();
    }
}
