//! From IRDL to specs.

use foldhash::HashMap;

use super::spec::{
    Constraint, DialectSpec, Member, OperationSpec, ParametricSpec, Place, Predicate, RegionSpec,
};
use super::syntax::{self, strings, variadicities};
use super::syntax::{
    AllOfOp, AnyOfOp, AnyOp, AttributeOp, AttributesOp, BaseOp, CPredOp, DialectOp, Irdl, IsOp,
};
use super::syntax::{
    OperandsOp, OperationOp, ParametersOp, ParametricOp, RegionOp, RegionsOp, ResultsOp, TypeOp,
};
use super::{Variable, spec::Field};
use crate::define::Arity;
use crate::parser::{ParseOptions, parse_module_with};
use crate::{
    Attribute, AttributeKind, Context, Diagnostic, DialectDefinition, Op, OpView, Source,
    StringAttr, SymbolTables, TypeKind, Value, ValueId,
};

type Outcome<T = ()> = Result<T, Diagnostic>;

/// Reads dialects from IRDL, for [`register`](super::register) or [`append`](super::append).
///
/// ```
/// use dialect_registry::irdl::{self, Predicate, Reader};
/// use dialect_registry::{Context, parse_type};
///
/// let text = r#"
///     irdl.dialect @simd {
///       irdl.type @lanes {
///         %count = irdl.c_pred "isPowerOfTwo($_self)"
///         irdl.parameters(count: %count)
///       }
///     }"#;
/// let context = Context::new();
/// assert!(Reader::new().parse(&context, text).is_err());
///
/// let power_of_two = Predicate::new(|count| count.as_i64().is_some_and(|count| count.count_ones() == 1));
/// let dialects = Reader::new().predicate("isPowerOfTwo($_self)", power_of_two).parse(&context, text)?;
/// irdl::append(&context, dialects)?;
/// assert!(parse_type(&context, "!simd.lanes<8>").is_ok());
/// assert!(parse_type(&context, "!simd.lanes<6>").is_err());
/// # Ok::<(), dialect_registry::Diagnostic>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Reader {
    predicates: HashMap<String, Predicate>,
    skip_predicates: bool,
}

impl Reader {
    /// One that refuses `irdl.c_pred`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs `predicate` for each `irdl.c_pred` whose C++ is exactly `code`.
    pub fn predicate(&mut self, code: impl Into<String>, predicate: Predicate) -> &mut Self {
        self.predicates.insert(code.into(), predicate);
        self
    }

    /// Lets each `irdl.c_pred` without a [predicate](Self::predicate) accept anything.
    ///
    /// This is for the output of `tblgen-to-irdl`, so [`parse`](Self::parse) then also accepts the
    /// names that it copies from TableGen and that IRDL forbids, such as `bool.constant`.
    pub fn skip_predicates(&mut self, skip: bool) -> &mut Self {
        self.skip_predicates = skip;
        self
    }

    /// Reads the dialects in a text. `irdl.is` may name the types and attributes that `context`
    /// knows, and `context` does not change.
    pub fn parse<'s>(
        &self,
        context: &Context,
        source: impl Into<Source<'s>>,
    ) -> Outcome<Vec<DialectSpec>> {
        let (context, source) = (context.fork(), source.into());
        context.load::<Irdl>()?;
        if self.skip_predicates {
            syntax::allow_any_names(&context);
        }
        let module = parse_module_with(
            &context,
            &source,
            &ParseOptions { verify: false, ..ParseOptions::default() },
        )?;
        self.read(module.root()).map_err(|error| error.with_source(&source))
    }

    /// Verifies `root`, which is usually a module, and reads every `irdl.dialect` in it.
    pub fn read(&self, root: Op<'_, '_>) -> Outcome<Vec<DialectSpec>> {
        root.verify()?;
        let (symbols, mut dialects, mut pending) =
            (SymbolTables::default(), Vec::new(), vec![root]);
        while let Some(op) = pending.pop() {
            if op.cast::<DialectOp>().is_some() {
                dialects.push(self.dialect(op, &symbols)?);
            }
            let first = pending.len();
            pending.extend(
                op.regions()
                    .flat_map(|region| region.ops())
                    .filter(|child| child.num_regions() > 0),
            );
            pending[first..].reverse();
        }
        Ok(dialects)
    }

    fn dialect<'a, 'c>(
        &self,
        op: Op<'a, 'c>,
        symbols: &SymbolTables<'a, 'c>,
    ) -> Outcome<DialectSpec> {
        if op
            .name()
            .dialect()?
            .is_none_or(|dialect| *dialect.definition() != DialectDefinition::of::<Irdl>())
        {
            return Err(op.error(
                "is not registered, so it was not verified; register the dialect `irdl::Irdl`",
            ));
        }
        let mut dialect = DialectSpec::new(name_of(op));
        dialect.place = Place(op.location().position());
        for child in op.children() {
            let mut body = Body {
                reader: self,
                symbols,
                dialect: &mut dialect,
                variables: HashMap::default(),
            };
            match child.name().as_str() {
                TypeOp::NAME => body.parametric(child).map(|spec| dialect.add_type(spec))?,
                AttributeOp::NAME => {
                    body.parametric(child).map(|spec| dialect.add_attribute(spec))?
                }
                OperationOp::NAME => {
                    body.operation(child).map(|spec| dialect.add_operation(spec))?
                }
                _ => continue,
            };
        }
        dialect.validate()?;
        Ok(dialect)
    }
}

/// The name of a verified definition, without the sigil that a type or attribute may have.
fn name_of(definition: Op<'_, '_>) -> String {
    let name = definition.symbol_name().map(StringAttr::to_str_lossy).unwrap_or_default();
    name.strip_prefix(['!', '#']).unwrap_or(&name).to_owned()
}

/// The reading of one type, attribute or operation.
struct Body<'r, 'a, 'c> {
    reader: &'r Reader,
    symbols: &'r SymbolTables<'a, 'c>,
    dialect: &'r mut DialectSpec,
    variables: HashMap<ValueId, Variable>,
}

impl<'a, 'c> Body<'_, 'a, 'c> {
    fn parametric(&mut self, definition: Op<'a, 'c>) -> Outcome<ParametricSpec> {
        let mut spec = ParametricSpec::new(name_of(definition));
        self.constraints(definition, &mut spec.member)?;
        if let Some(list) = definition.children().find_map(Op::cast::<ParametersOp>) {
            spec.parameters = self.fields(list.op(), list.names(), None)?;
        }
        Ok(spec)
    }

    fn operation(&mut self, definition: Op<'a, 'c>) -> Outcome<OperationSpec> {
        let mut spec = OperationSpec::new(name_of(definition));
        self.constraints(definition, &mut spec.member)?;
        for op in definition.children() {
            if let Some(list) = op.cast::<OperandsOp>() {
                spec.operands = self.fields(op, list.names(), Some(list.variadicity()))?;
            } else if let Some(list) = op.cast::<ResultsOp>() {
                spec.results = self.fields(op, list.names(), Some(list.variadicity()))?;
            } else if let Some(list) = op.cast::<AttributesOp>() {
                spec.attributes = self.fields(op, list.names(), None)?;
            } else if let Some(list) = op.cast::<RegionsOp>() {
                for (name, value) in strings(list.names()).zip(op.operands()) {
                    spec.region(text(op, name)?, self.region(op, value)?);
                }
            }
        }
        Ok(spec)
    }

    fn fields(
        &self,
        list: Op<'a, 'c>,
        names: &[Attribute<'c>],
        kinds: Option<Attribute<'c>>,
    ) -> Outcome<Vec<Field>> {
        let kinds =
            kinds.into_iter().flat_map(variadicities).chain(std::iter::repeat(Arity::Single));
        let fields = strings(names).zip(self.operands(list)?).zip(kinds);
        fields
            .map(|((name, variable), arity)| Ok(Field { name: text(list, name)?, variable, arity }))
            .collect()
    }

    fn region(&self, list: Op<'a, 'c>, value: Value<'a, 'c>) -> Outcome<RegionSpec> {
        let region = value.defining_op().and_then(Op::cast::<RegionOp>);
        let region = region.ok_or_else(|| list.error("takes only results of 'irdl.region'"))?;
        Ok(RegionSpec {
            arguments: region
                .constrained_arguments()
                .then(|| self.operands(region.op()))
                .transpose()?,
            blocks: region.number_of_blocks().map(|count| count as usize),
        })
    }

    fn operands(&self, op: Op<'a, 'c>) -> Outcome<Vec<Variable>> {
        let variable = |(index, value): (usize, Value)| {
            self.variables.get(&value.id()).copied().ok_or_else(|| {
                op.error(format_args!(
                    "operand #{index} must be an earlier constraint of the same definition"
                ))
            })
        };
        op.operands().enumerate().map(variable).collect()
    }

    fn constraints(&mut self, definition: Op<'a, 'c>, member: &mut Member) -> Outcome {
        member.place = Place(definition.location().position());
        for op in definition.children() {
            if let (Some(constraint), Some(result)) = (self.constraint(op)?, op.result(0)) {
                self.variables.insert(
                    result.id(),
                    member.constraints.add(constraint, op.location().position()),
                );
            }
        }
        Ok(())
    }

    fn constraint(&mut self, op: Op<'a, 'c>) -> Outcome<Option<Constraint>> {
        Ok(Some(match op.name().as_str() {
            AnyOp::NAME => Constraint::Any,
            AnyOfOp::NAME => Constraint::AnyOf(self.operands(op)?),
            AllOfOp::NAME => Constraint::AllOf(self.operands(op)?),
            IsOp::NAME => self.is(op)?,
            CPredOp::NAME => Constraint::Predicate(self.predicate(op)?),
            ParametricOp::NAME => Constraint::Parametric(
                self.base(op, ParametricOp::wrap(op).base_type())?,
                self.operands(op)?,
            ),
            BaseOp::NAME => match (BaseOp::wrap(op).base_ref(), BaseOp::wrap(op).base_name()) {
                (Some(reference), _) => Constraint::Base(self.base(op, reference)?),
                (_, Some(name)) => Constraint::Base(text(op, name)?),
                (None, None) => return Ok(None),
            },
            _ => return Ok(None),
        }))
    }

    fn is(&mut self, op: Op<'a, 'c>) -> Outcome<Constraint> {
        // A spec holds the value as text, in which aliases are expanded.
        const MAX_SIZE: u32 = 64 << 10;
        let expected = IsOp::wrap(op).expected();
        if expected.expanded_size() > MAX_SIZE {
            return Err(
                op.error("has a value of more than 64 KiB; check it with a predicate instead")
            );
        }
        match (expected.kind(), expected.as_type().map(|ty| ty.kind())) {
            (AttributeKind::Dialect { name, .. }, _) => self.dialect.depends_on(name.namespace()),
            (_, Some(TypeKind::Dialect { name, .. })) => self.dialect.depends_on(name.namespace()),
            _ => self.dialect,
        };
        Ok(Constraint::Is(expected.to_string()))
    }

    fn base(&self, op: Op<'a, 'c>, reference: Attribute<'c>) -> Outcome<String> {
        let definition = syntax::resolve(op, self.symbols, reference)?;
        let sigil = if definition.cast::<TypeOp>().is_some() { '!' } else { '#' };
        Ok(format!(
            "{sigil}{}.{}",
            definition.parent_op().map(name_of).unwrap_or_default(),
            name_of(definition)
        ))
    }

    fn predicate(&self, op: Op<'a, 'c>) -> Outcome<Predicate> {
        match CPredOp::wrap(op).pred().to_str().and_then(|code| self.reader.predicates.get(code)) {
            Some(predicate) => Ok(predicate.clone()),
            None if self.reader.skip_predicates => Ok(Predicate::new(|_| true)),
            None => Err(op.error(
                "holds C++, which cannot be run here; supply a predicate for it \
                 (`Reader::predicate`), or skip such checks (`Reader::skip_predicates`, \
                 --irdl-skip-predicates)",
            )),
        }
    }
}

fn text(op: Op<'_, '_>, name: StringAttr<'_>) -> Outcome<String> {
    name.to_str().map(str::to_owned).ok_or_else(|| op.error("has a name that is not valid UTF-8"))
}
