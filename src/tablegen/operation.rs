//! From the record of an operation to the description that all operations have.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::enumeration::Enumeration;
use super::file::Unread;
use super::rules::{Rule, Tie};
use super::schema::{self, AttributeDefault, Constraint, Effect, Summary, Trait};
use super::spelling::Spelling;
use crate::core::dialect::{Deferred, Shelf};
use crate::define::attr::Parsed;
use crate::define::format::fit::Tokens;
use crate::define::imported::{Imported, Outline, TypeSource};
use crate::define::*;
use crate::interfaces::{Speculatable, Speculation};
use crate::parser::{ParseOperation, Parser};
use crate::{
    Attribute, Context, Diagnostic, DialectBuilder, Effects, Fold, FoldResults, Model, Op, OpHooks,
    Printer, Result, SideEffects, Target, Traits,
};

/// Each set of effects, so that attaching one allocates nothing.
static EFFECTS: [Effects; 32] = {
    let (mut all, mut bits) = ([Effects::NONE; 32], 0);
    while bits < all.len() {
        all[bits] = Effects::from_bits_truncate(bits as u8);
        bits += 1;
    }
    all
};

#[derive(Debug)]
struct Records {
    constraints: Arc<[Constraint]>,
    parts: Vec<PartRecord>,
    rules: Vec<Rule>,
    parents: Vec<String>,
    traits: Vec<Trait>,
    fault: Option<String>,
}

#[derive(Debug)]
struct PartRecord {
    constraint: Option<usize>,
    arity: Arity,
    default: Option<AttributeDefault>,
}

/// An operation whose record is read when something first asks for its definition.
struct Pending {
    unread: Arc<Unread>,
    place: Range<usize>,
    name: Box<str>,
    definition: OnceLock<Box<OpDefinition>>,
}

macro_rules! defers {
    ($($interface:ty),*) => {$(
        impl Deferred<$interface> for Pending {
            #[inline]
            fn get(&self) -> &$interface {
                &**self.definition.get_or_init(|| Box::new(self.read()))
            }
        }
    )*};
}
defers!(OpDefinition, dyn OpHooks + 'static, dyn ParseOperation + 'static);

pub(super) fn declare_all(
    operations: Vec<(Summary, Range<usize>)>,
    unread: Unread,
    dialect: &mut DialectBuilder,
) {
    let unread = Arc::new(unread);
    let shelf = Shelf::new(operations.iter().map(|(summary, place)| Pending {
        unread: Arc::clone(&unread),
        place: place.clone(),
        name: summary.0.as_str().into(),
        definition: OnceLock::new(),
    }));
    for (index, (mut summary, _)) in operations.into_iter().enumerate() {
        let mut target = dialect.operation(std::mem::take(&mut summary.0));
        target.attach_model(shelf.model::<dyn OpHooks>(index));
        target.attach_model(shelf.model::<dyn ParseOperation>(index));
        target.attach_model(shelf.model::<OpDefinition>(index));
        attach_plain_models(&summary, &mut target);
    }
}

/// Those that need no record.
fn attach_plain_models(summary: &Summary, target: &mut Target<'_>) {
    if let Some(effects) = effects_of(summary) {
        let effects = &EFFECTS[usize::from(effects.bits())];
        target.attach_model(Model::borrowing::<dyn SideEffects>(effects));
    }
    if summary.has_trait(Trait::Speculatable) {
        target.attach_model(Model::borrowing::<dyn Speculation>(&Speculatable::Yes));
    } else if summary.has_trait(Trait::RecursivelySpeculatable) {
        target.attach_model(Model::borrowing::<dyn Speculation>(&Speculatable::Recursively));
    }
    #[cfg(feature = "scf")]
    if summary.has_trait(Trait::ParallelCombining) {
        use crate::dialects::scf::ParallelCombining;
        target.attach::<ParallelCombining>(ParallelCombining);
    }
    if summary.has_trait(Trait::ConstantLike) {
        target.attach::<dyn Fold>(fold_constant);
    }
}

impl Pending {
    #[cold]
    fn read(&self) -> OpDefinition {
        let ((record, constraints), fault) = match self.unread.operation(self.place.clone()) {
            Ok(read) => (read, None),
            Err(fault) => (Default::default(), Some(fault)),
        };
        let states_sizes =
            [Trait::OperandSegments, Trait::ResultSegments].map(|it| record.traits.contains(&it));
        let (parts, records) =
            record.parts.into_iter().map(|part| describe(part, &constraints)).unzip();
        let outline = Outline {
            name: self.name.to_string(),
            view_name: record.class,
            parts,
            traits: record.traits.iter().copied().map(structural).collect(),
            states_sizes,
            implicit_terminator: record.terminator,
            default_dialect: record.default_dialect,
            format: record.format,
        };
        let schema::Operation { rules, parents, traits, .. } = record;
        let records = Records { constraints, parts: records, rules, parents, traits, fault };
        OpDefinition::import(outline, Box::new(records))
    }
}

/// A flag that is a native property. The generic form has `false` where it is not set.
struct UnitOrFalse;

impl attr::Kind for UnitOrFalse {
    type Value<'c> = bool;

    const SUMMARY: &'static str = "unit or false";
    const CLASS: &'static str = attr::Unit::CLASS;

    fn get(attribute: Attribute<'_>) -> Option<bool> {
        attribute.is_unit().then_some(true).or(attribute.as_bool().filter(|is_set| !is_set))
    }

    fn make<'c>(context: &'c Context, is_set: bool) -> Result<Attribute<'c>> {
        Ok(if is_set { Attribute::unit(context) } else { Attribute::bool(context, false) })
    }
}

/// A constant's value is its one attribute.
fn fold_constant<'c>(op: Op<'_, 'c>, _: &[Option<Attribute<'c>>]) -> Result<FoldResults<'c>> {
    let only = Some(op.inherent_attributes()).filter(|all| all.len() == 1);
    Ok(only.into_iter().map(|all| all[0].value.into()).collect())
}

fn describe(part: schema::Part, constraints: &[Constraint]) -> (Part, PartRecord) {
    const AT_LEAST_ONE_BLOCK: RegionConstraint = RegionConstraint {
        summary: "region with at least 1 blocks",
        may_be_empty: false,
        may_branch: true,
    };
    let role = match part.role {
        schema::Role::Operand(_) => Role::Operand(&ANY),
        schema::Role::Result(_) => Role::Result(&ANY),
        schema::Role::Attribute(index) if constraints[index].class == "UnitAttr" => {
            Role::Attribute(const { &AttributeConstraint::of::<attr::Unit>() }, None)
        }
        schema::Role::Attribute(index) if constraints[index].class == "UnitProp" => {
            Role::Attribute(const { &AttributeConstraint::of::<UnitOrFalse>() }, None)
        }
        schema::Role::Attribute(_) => {
            Role::Attribute(const { &AttributeConstraint::of::<attr::Any>() }, None)
        }
        schema::Role::Region { may_be_empty, may_branch } => {
            Role::Region(match (may_be_empty, may_branch) {
                (true, true) => &ANY_REGION,
                (true, false) => &AT_MOST_ONE_BLOCK,
                (false, true) => &AT_LEAST_ONE_BLOCK,
                (false, false) => &SINGLE_BLOCK,
            })
        }
        schema::Role::Successor => Role::Successor,
    };
    let arity = match part.arity {
        schema::Arity::Single => Arity::Single,
        schema::Arity::Optional => Arity::Optional,
        schema::Arity::Variadic => Arity::Variadic,
    };
    let record = PartRecord { constraint: part.role.constraint(), arity, default: part.default };
    (Part { name: part.name.into(), accessor: "", role, arity }, record)
}

fn structural(named: Trait) -> Traits {
    match named {
        Trait::Terminator => Traits::TERMINATOR,
        Trait::Isolated => Traits::ISOLATED,
        Trait::Symbol => Traits::SYMBOL,
        Trait::OptionalSymbol => Traits::OPTIONAL_SYMBOL,
        Trait::SymbolTable => Traits::SYMBOL_TABLE,
        Trait::NoTerminator => Traits::NO_TERMINATOR,
        Trait::SingleBlock => Traits::SINGLE_BLOCK,
        Trait::GraphRegions => Traits::GRAPH_REGIONS,
        Trait::NoRegionArguments => Traits::NO_REGION_ARGUMENTS,
        Trait::Commutative => Traits::COMMUTATIVE,
        Trait::ConstantLike => Traits::CONSTANT_LIKE,
        Trait::AllocationScope => Traits::ALLOCATION_SCOPE,
        _ => Traits::NONE,
    }
}

fn effects_of(summary: &Summary) -> Option<Effects> {
    let all = [
        (Effect::Read, Effects::READ),
        (Effect::Write, Effects::WRITE),
        (Effect::Allocate, Effects::ALLOCATE),
        (Effect::Free, Effects::FREE),
        (Effect::Recursive, Effects::RECURSIVE),
    ];
    let own =
        |(stored, effect)| Some(if summary.has_effect(stored)? { effect } else { Effects::NONE });
    all.into_iter().map(own).collect()
}

impl Records {
    fn constraint(&self, part: usize) -> Option<&Constraint> {
        Some(&self.constraints[self.parts.get(part)?.constraint?])
    }

    fn spelling(&self, part: usize) -> &Spelling {
        self.constraint(part).map_or(&Spelling::Whole, |constraint| &constraint.spelling)
    }

    fn enumeration(&self, part: usize) -> Option<&Enumeration> {
        match self.spelling(part) {
            Spelling::Case(enumeration) => Some(enumeration),
            _ => self.constraint(part)?.cases.as_ref(),
        }
    }

    fn verify_part(
        &self,
        definition: &OpDefinition,
        op: Op<'_, '_>,
        index: usize,
    ) -> Result<(), Diagnostic> {
        let Some(Constraint { predicate, summary, spelling, .. }) = self.constraint(index) else {
            return Ok(());
        };
        let part = &definition.parts()[index];
        if let Role::Attribute(..) = part.role {
            let is_refused = |value: Attribute<'_>| {
                predicate.holds(value.into()) == Some(false)
                    || matches!(spelling, Spelling::Case(_)) && !spelling.fits(value)
            };
            return match op.property(&part.name).is_some_and(is_refused) {
                true => Err(op.error(format_args!(
                    "attribute '{}' failed to satisfy constraint: {summary}",
                    part.name
                ))),
                false => Ok(()),
            };
        }
        let values = definition.values(op, index);
        let mut types = values.range().zip(values.types());
        let Some((position, ty)) = types.find(|&(_, ty)| predicate.holds(ty.into()) == Some(false))
        else {
            return Ok(());
        };
        let noun = if let Role::Result(_) = part.role { "result" } else { "operand" };
        Err(op.error(format_args!("{noun} #{position} must be {summary}, but got '{ty}'")))
    }
}

impl Imported for Records {
    fn fault(&self) -> Option<&str> {
        self.fault.as_deref()
    }

    fn verify(&self, definition: &OpDefinition, op: Op<'_, '_>) -> Result<(), Diagnostic> {
        if !self.parents.is_empty() {
            verify_parent(&self.parents, op)?;
        }
        (0..self.parts.len()).try_for_each(|part| self.verify_part(definition, op, part))?;
        match self.rules.iter().find(|rule| !rule.may_hold(definition, op)) {
            Some(rule) => Err(op.error(format_args!("failed to verify that {}", rule.summary))),
            None => Ok(()),
        }
    }

    fn type_source(&self, part: usize, known: u64) -> Option<TypeSource> {
        let arities: Vec<_> = self.parts.iter().map(|part| part.arity).collect();
        let only = self.constraint(part)?.only.clone().map(TypeSource::Literal);
        only.or_else(|| self.rules.iter().find_map(|rule| rule.source(part, known, &arities)))
    }

    fn is_derived_in_cpp(&self, part: usize, known: u64) -> bool {
        let derives =
            |parts: &[usize]| matches!(*parts, [from, to] if to == part && known >> from & 1 == 1);
        self.rules.iter().any(|rule| rule.tie == Tie::DerivedInCpp && derives(&rule.parts))
    }

    fn default(&self, part: usize) -> Option<(&str, bool)> {
        self.parts.get(part)?.default.as_ref().map(|default| (&*default.text, default.is_stored))
    }

    fn type_name(&self, part: usize) -> Option<&str> {
        match self.spelling(part) {
            Spelling::StrippedType(name) if self.parts[part].arity != Arity::Variadic => Some(name),
            _ => None,
        }
    }

    fn attribute_class(&self, part: usize) -> (&str, Vec<(&str, u64)>) {
        let Some(constraint) = self.constraint(part) else { return Default::default() };
        let cases = self.enumeration(part).into_iter().flat_map(|enumeration| &enumeration.cases);
        (&constraint.class, cases.map(|(name, value)| (&**name, *value)).collect())
    }

    fn case<'c>(
        &self,
        part: usize,
        context: &'c Context,
        values: &[u64],
    ) -> Option<Result<Attribute<'c>>> {
        let enumeration = self.enumeration(part)?;
        let number = enumeration.union(context, values);
        Some(match self.spelling(part) {
            Spelling::Stripped(name) => number.and_then(|number| {
                Attribute::dialect(context.attribute_name(name), &[number], None)
            }),
            _ => number,
        })
    }

    fn can_spell(&self, part: usize) -> bool {
        *self.spelling(part) != Spelling::Cpp
    }

    fn starts(&self, part: usize) -> Tokens {
        self.spelling(part).starts()
    }

    fn can_print(&self, part: usize, value: Attribute<'_>) -> bool {
        self.spelling(part).fits(value)
    }

    fn parse_attribute<'c>(&self, part: usize, parser: &mut Parser<'c, '_>) -> Parsed<'c> {
        self.spelling(part).parse(parser)
    }

    fn print_attribute<'c>(
        &self,
        part: usize,
        value: Attribute<'c>,
        printer: &mut Printer<'_, 'c>,
    ) {
        self.spelling(part).print(value, printer);
    }

    fn has_cpp_parser(&self) -> bool {
        self.traits.contains(&Trait::CppParser)
    }

    fn names_results(&self) -> bool {
        !self.traits.contains(&Trait::CppNames)
    }
}
