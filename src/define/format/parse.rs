//! Parsing an operation by its format.
//!
//! The steps gather names and types in the order of the text. Only at the end are the missing types
//! inferred, and the operands resolved in the order of the declaration.

use smallvec::SmallVec;

use super::{Element, Format, Group, OPERANDS, Parsing, REGIONS, RESULTS, SUCCESSORS, Step, arity};
use crate::define::division::{Division, List};
use crate::define::rules::{ByPart, of_part};
use crate::define::{Arity, OpDefinition, Role, ensure_block, ensure_terminator};
use crate::parser::{OpParser, ParsedOperation, UnresolvedOperand};
use crate::{Attribute, BlockId, Context, Diagnostic, NamedAttribute, RegionId, Type};

type Result<T = ()> = std::result::Result<T, Diagnostic>;

/// What has been read of one operation.
pub(super) struct Gathered<'c, 's> {
    pub(super) operands: ByPart<UnresolvedOperand<'s>>,
    pub(super) types: ByPart<Type<'c>>,
    pub(super) regions: SmallVec<[(u8, RegionId); 2]>,
    pub(super) successors: SmallVec<[(u8, BlockId); 2]>,
}

/// Where an element is, as to optional groups.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Outside,
    Opening,
    Inside,
}

struct Reader<'r, 'c, 's> {
    definition: &'r OpDefinition,
    parser: &'r mut OpParser<'c, 's>,
    op: &'r mut ParsedOperation<'c>,
    gathered: Gathered<'c, 's>,
}

impl Format {
    pub(in crate::define) fn parse<'c>(
        &self,
        definition: &OpDefinition,
        parser: &mut OpParser<'c, '_>,
        op: &mut ParsedOperation<'c>,
    ) -> Result {
        let gathered = Gathered {
            operands: ByPart::new(),
            types: ByPart::new(),
            regions: SmallVec::new(),
            successors: SmallVec::new(),
        };
        let mut reader = Reader { definition, parser, op, gathered };
        reader.steps(&self.steps, Place::Outside)?;
        reader.finish(self)
    }
}

impl<'c> Reader<'_, 'c, '_> {
    #[inline]
    fn steps(&mut self, steps: &[Step], place: Place) -> Result {
        steps.iter().try_for_each(|step| self.element(&step.element, place).map(drop))
    }

    /// Reads an element, and says whether it was there. One that opens a group may be missing.
    fn element(&mut self, element: &Element, place: Place) -> Result<bool> {
        let opens_group = place == Place::Opening;
        let Reader { definition, parser, op, gathered } = self;
        let may_lack = |part| opens_group || arity(definition, part) != Arity::Single;
        match *element {
            Element::Literal(ref literal) => return literal.parse(parser, opens_group),
            Element::Operands(part) if may_lack(part) && !parser.at("%") => return Ok(false),
            Element::Operands(part) => {
                members(definition, parser, part, &mut gathered.operands, OpParser::operand)?
            }
            Element::Successors(part) if may_lack(part) && !parser.at("^") => return Ok(false),
            Element::Successors(part) => {
                members(definition, parser, part, &mut gathered.successors, OpParser::successor)?
            }
            Element::Regions(part) if may_lack(part) && !parser.at("{") => return Ok(false),
            Element::Regions(part) => self.regions(part)?,
            Element::Types { part, is_qualified } => {
                let imported = definition.imported.as_ref().filter(|_| !is_qualified);
                match imported.and_then(|imported| imported.type_name(part)) {
                    Some(name) if !may_lack(part) || parser.at("<") => {
                        gathered.types.push((part as u8, parser.stripped_type(name)?))
                    }
                    _ if may_lack(part) => return self.optional_types(part),
                    _ => gathered.types.push((part as u8, parser.ty()?)),
                }
            }
            Element::FunctionalType(inputs, results) => self.functional_type(inputs, results)?,
            Element::Attribute { part, is_qualified } => {
                let may_lack = place != Place::Inside && may_lack(part);
                return self.attribute(part, is_qualified, may_lack);
            }
            Element::Implied(part) => {
                op.properties.push(NamedAttribute::new(
                    &*definition.parts[part].name,
                    Attribute::unit(parser.context()),
                ));
            }
            Element::Dictionary { keyword: true } => {
                parser.optional_attribute_dictionary_with_keyword(&mut op.attributes)?
            }
            Element::Dictionary { keyword: false } => {
                parser.optional_attribute_dictionary(&mut op.attributes)?
            }
            Element::Properties if parser.at("<") => {
                op.properties.extend(parser.in_angles(|parser| parser.dictionary())?.entries())
            }
            Element::Properties => {}
            Element::Custom(ref custom) => {
                let (start, ParsedOperation { name, properties, attributes, .. }) =
                    (parser.offset(), op);
                let mut parts = Parsing { definition, gathered, properties, attributes, custom };
                (custom.find(*name)?.parse)(parser, &mut parts)?;
                return Ok(parser.offset() != start);
            }
            Element::Optional { ref then, ref otherwise, .. } => {
                let then = &then.steps;
                let first = then.iter().position(|step| !step.element.is_whitespace()).unwrap_or(0);
                let is_there = self.element(&then[first].element, Place::Opening)?;
                self.steps(
                    if is_there { &then[first + 1..] } else { &otherwise.steps },
                    Place::Inside,
                )?;
            }
            Element::Clauses(ref clauses) => self.clauses(clauses)?,
        }
        Ok(true)
    }

    fn clauses(&mut self, clauses: &[Group]) -> Result {
        let mut seen = SmallVec::<[usize; 8]>::new();
        'next: loop {
            let start = self.parser.offset();
            for (index, Group { steps, .. }) in clauses.iter().enumerate() {
                if self.element(&steps[0].element, Place::Opening)? {
                    if seen.contains(&index) {
                        return Err(self
                            .parser
                            .error_at(start, "this clause can appear at most once"));
                    }
                    seen.push(index);
                    self.steps(&steps[1..], Place::Inside)?;
                    continue 'next;
                }
            }
            return Ok(());
        }
    }

    fn optional_types(&mut self, part: usize) -> Result<bool> {
        let Some(first) = self.parser.optional_type()? else { return Ok(false) };
        self.gathered.types.push((part as u8, first));
        while arity(self.definition, part) == Arity::Variadic && self.parser.eat(",") {
            self.gathered.types.push((part as u8, self.parser.ty()?));
        }
        Ok(true)
    }

    fn functional_type(&mut self, inputs: usize, results: usize) -> Result {
        let start = self.parser.offset();
        let ty = self.parser.ty()?;
        let lists = ty
            .as_function()
            .ok_or_else(|| self.parser.error_at(start, "expected function type"))?;
        for (part, types) in [(inputs, lists.0), (results, lists.1)] {
            self.gathered.types.extend(types.iter().map(|&ty| (part as u8, ty)));
        }
        Ok(())
    }

    fn attribute(&mut self, index: usize, is_qualified: bool, may_lack: bool) -> Result<bool> {
        let part = &self.definition.parts[index];
        let Role::Attribute(constraint, _) = part.role else { return Ok(false) };
        let (name, start) = (&*part.name, self.parser.offset());
        let cases = || -> Vec<_> {
            let class = self.definition.attribute_class(index);
            class.into_iter().flat_map(|(_, cases)| cases).map(|(name, _)| name).collect()
        };
        let parsed = match &self.definition.imported {
            _ if is_qualified => self.parser.optional_attribute()?,
            Some(imported) => imported.parse_attribute(index, self.parser)?,
            None => (constraint.parse)(self.parser)?,
        };
        match parsed {
            Some(value) if constraint.accepts(value) => {
                self.op.properties.push(NamedAttribute::new(name, value))
            }
            Some(value) => {
                let summary = constraint.summary;
                let message = format_args!(
                    "invalid kind of attribute specified: '{name}' must be {summary}, but got \
                     {value}"
                );
                return Err(self.parser.error_at(start, message));
            }
            None if may_lack => return Ok(false),
            None if cases().is_empty() => {
                return Err(self.parser.expected(format_args!(
                    "attribute value for '{name}' ({})",
                    constraint.summary
                )));
            }
            None => {
                return Err(self.parser.error(format_args!(
                    "expected string or keyword containing one of the following enum values for \
                     attribute '{name}' [{}]",
                    cases().join(", ")
                )));
            }
        }
        Ok(true)
    }

    fn regions(&mut self, part: usize) -> Result {
        let (terminator, location) =
            (self.definition.implicit_terminator.as_deref(), self.op.location);
        let implies_block = self.definition.implies_blocks();
        members(self.definition, self.parser, part, &mut self.gathered.regions, |parser| {
            let region = parser.region(&[])?;
            match terminator {
                Some(name) => ensure_terminator(parser.module_mut(), region, name, location)?,
                None if implies_block => _ = ensure_block(parser.module_mut(), region)?,
                None => {}
            }
            Ok(region)
        })
    }

    #[inline]
    fn finish(&mut self, format: &Format) -> Result {
        let layout = &self.definition.plan().layout;
        if format.has_all_operands || format.has_all_operand_types || format.has_all_result_types {
            self.divide_whole_lists(format)?;
        }
        let attributes = [&self.op.properties[..], &self.op.attributes];
        format.inferences.run(
            self.definition,
            self.parser.context(),
            attributes,
            &mut self.gathered.types,
        )?;
        self.resolve_operands(format, layout.list(List::Operands))?;

        let results = layout.list(List::Results);
        for &part in if format.has_all_result_types { &[RESULTS][..] } else { &results.parts } {
            self.op.result_types.extend(of_part(&self.gathered.types, part));
        }
        let (context, Gathered { operands, types, .. }) = (self.parser.context(), &self.gathered);
        if !format.has_all_operands {
            state_sizes(self.op, context, layout.list(List::Operands), operands);
        }
        if !format.has_all_result_types {
            state_sizes(self.op, context, results, types);
        }
        for &part in layout.list(List::Successors).parts.iter().chain(&[SUCCESSORS]) {
            self.op.successors.extend(of_part(&self.gathered.successors, part));
        }
        self.op.regions.extend(of_part(&self.gathered.regions, REGIONS));
        let named =
            if self.op.regions.is_empty() { &layout.list(List::Regions).parts[..] } else { &[] };
        for &part in named {
            let before = self.op.regions.len();
            self.op.regions.extend(of_part(&self.gathered.regions, part));
            // A region in a group that was left out is there all the same, with no block.
            if self.op.regions.len() == before && arity(self.definition, part) == Arity::Single {
                self.op.regions.push(self.parser.module_mut().create_region());
            }
        }
        Ok(())
    }

    /// Gives each part its share of what was read for all operands or results, where some type has
    /// to be inferred from a part or looked up for one.
    fn divide_whole_lists(&mut self, format: &Format) -> Result {
        if format.inferences.is_empty() && format.has_all_operands <= format.has_all_operand_types {
            return Ok(());
        }
        let Reader { definition, op, gathered: Gathered { operands, types, .. }, .. } = self;
        let owners = |list, len: usize| {
            let division = definition.division(list);
            let mut written = op.properties.iter().chain(&op.attributes);
            let stated = division.segments.and_then(|name| written.find(|it| it.name == name));
            let sizes = division.sizes(stated.map(|entry| entry.value), len);
            let each = |(&part, size): (&usize, usize)| std::iter::repeat_n(part as u8, size);
            let owners: Vec<_> =
                division.parts.iter().zip(sizes).flat_map(each).take(len + 1).collect();
            match owners.len() == len {
                true => Ok(owners),
                false => Err(Diagnostic::error(format_args!("cannot have {len} {}s", list.noun()))),
            }
        };
        if format.has_all_operands {
            let names: Vec<_> = of_part(operands, OPERANDS).collect();
            operands.extend(owners(List::Operands, names.len())?.into_iter().zip(names));
        }
        let parts = &definition.division(List::Operands).parts;
        let of_operands =
            parts.iter().flat_map(|&part| of_part(operands, part).map(move |_| part as u8));
        let mut divided: Vec<_> = of_operands.zip(of_part(types, OPERANDS)).collect();
        if format.has_all_result_types {
            let all = of_part(types, RESULTS);
            divided.extend(owners(List::Results, all.clone().count())?.into_iter().zip(all));
        }
        types.extend(divided);
        Ok(())
    }

    #[inline]
    fn resolve_operands(&mut self, format: &Format, division: &Division) -> Result {
        let Reader { parser, op, gathered: Gathered { operands, types, .. }, .. } = self;
        if format.has_all_operand_types {
            let parts = if format.has_all_operands { &[OPERANDS][..] } else { &division.parts };
            let names = parts.iter().flat_map(|&part| of_part(operands, part));
            return resolve(parser, op, names, of_part(types, OPERANDS), false);
        }
        for &part in &division.parts {
            let is_uniform = format.inferences.uniform >> part & 1 == 1;
            resolve(parser, op, of_part(operands, part), of_part(types, part), is_uniform)?;
        }
        Ok(())
    }
}

/// One member of a part, or a list of them if it is variadic.
#[inline]
fn members<'c, 's, T, A: smallvec::Array<Item = (u8, T)>>(
    definition: &OpDefinition,
    parser: &mut OpParser<'c, 's>,
    part: usize,
    list: &mut SmallVec<A>,
    member: impl Fn(&mut OpParser<'c, 's>) -> Result<T>,
) -> Result {
    loop {
        list.push((part as u8, member(parser)?));
        if arity(definition, part) != Arity::Variadic || !parser.eat(",") {
            return Ok(());
        }
    }
}

/// Gives each name the next type, or all of them the first.
#[inline]
fn resolve<'c, 's>(
    parser: &mut OpParser<'c, 's>,
    op: &mut ParsedOperation<'c>,
    names: impl Iterator<Item = UnresolvedOperand<'s>> + Clone,
    types: impl Iterator<Item = Type<'c>> + Clone,
    is_uniform: bool,
) -> Result {
    let mut left = types.clone();
    // A hook may give either one type or one for each.
    let is_uniform = is_uniform && types.clone().nth(1).is_none();
    let uniform = if is_uniform { left.next() } else { None };
    for name in names.clone() {
        let Some(ty) = uniform.or_else(|| left.next()) else {
            return Err(mismatch(names.count(), types.count()));
        };
        op.operands.push(parser.resolve(name, ty)?);
    }
    if !is_uniform && left.next().is_some() {
        return Err(mismatch(names.count(), types.count()));
    }
    Ok(())
}

#[cold]
fn mismatch(operands: usize, types: usize) -> Diagnostic {
    Diagnostic::error(format_args!(
        "number of operands and types do not match: got {operands} operands and {types} types"
    ))
}

/// Gives `op` the segment sizes of one list, if that needs them.
#[inline]
fn state_sizes<'c, T: Copy>(
    op: &mut ParsedOperation<'c>,
    context: &'c Context,
    division: &Division,
    members: &[(u8, T)],
) {
    let sizes = division.parts.iter().map(|&part| of_part(members, part).count() as i32);
    if let Some(stated) = division.state(context, sizes) {
        op.properties.push(stated);
    }
}
