//! The description of an operation.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::imported::Imported;
use super::plan::Plan;
use super::run_time::Solver;
use super::{Directive, Part, TypeRule};
use crate::parser::{OpParser, ParseOperation, ParsedOperation};
use crate::rewrite::{Pattern, Patterns};
use crate::{
    Attribute, Diagnostic, DialectBuilder, Effects, Fold, FoldResults, Model, NameHints, Op,
    OpHooks, OpPrinter, Region, Result, SideEffects, Stage, SymbolTables, Target, Traits,
};

type Verify = fn(Op<'_, '_>) -> Result<(), Diagnostic>;
type VerifySymbolUses = for<'a, 'c> fn(Op<'a, 'c>, &SymbolTables<'a, 'c>) -> Result<(), Diagnostic>;
type Parse = for<'c> fn(&mut OpParser<'c, '_>, &mut ParsedOperation<'c>) -> Result<(), Diagnostic>;
type Print = for<'a, 'c> fn(Op<'a, 'c>, &mut OpPrinter<'_, 'a, 'c>);
type NameResults = for<'a, 'c> fn(Op<'a, 'c>, &mut NameHints<'_, 'a, 'c>);
type NameRegion = for<'a, 'c> fn(Region<'a, 'c>, &mut NameHints<'_, 'a, 'c>);
type FoldFn = for<'c> fn(Op<'_, 'c>, &[Option<Attribute<'c>>]) -> Result<FoldResults<'c>>;

/// The description of one operation, whether [`operations!`](crate::operations) made it or IRDL,
/// TableGen, C or Python did at run time. It is also an interface of the operation, so that tools and bindings
/// can look at any operation's parts.
///
/// ```
/// # #[cfg(feature = "arith")] {
/// use dialect_registry::Context;
/// use dialect_registry::define::OpDefinition;
/// use dialect_registry::dialects::arith::Arith;
///
/// let context = Context::new();
/// context.load::<Arith>()?;
/// let compare = context.operation_name("arith.cmpi").interface::<OpDefinition>()?.unwrap();
/// let names: Vec<_> = compare.parts().iter().map(|part| &part.name).collect();
/// assert_eq!(names, ["predicate", "lhs", "rhs", "result"]);
/// # }
/// # Ok::<(), dialect_registry::Error>(())
/// ```
#[derive(Debug)]
pub struct OpDefinition {
    pub(super) name: Cow<'static, str>,
    pub(super) view_name: Cow<'static, str>,
    pub(super) parts: Cow<'static, [Part]>,
    pub(super) traits: Traits,
    effects: Option<Effects>,
    pub(super) rules: &'static [TypeRule],
    pub(super) equal_sizes: bool,
    pub(super) parents: &'static [&'static str],
    pub(super) implicit_terminator: Option<Cow<'static, str>>,
    pub(super) default_dialect: Cow<'static, str>,
    pub(super) format: Option<Cow<'static, str>>,
    pub(super) directives: &'static [Directive],
    pub(super) parse: Option<Parse>,
    pub(super) print: Option<Print>,
    pub(super) verify: Option<Verify>,
    pub(super) verify_regions: Option<Verify>,
    pub(super) verify_symbol_uses: Option<VerifySymbolUses>,
    pub(super) name_results: Option<NameResults>,
    pub(super) name_region: Option<NameRegion>,
    fold: Option<FoldFn>,
    patterns: Option<fn() -> Vec<Pattern>>,
    made_patterns: OnceLock<Vec<Pattern>>,
    /// Whether its attributes are inherent. Those of IRDL are kept among the discardable ones.
    pub(super) has_properties: bool,
    /// Stands in for the constraints of its parts, and for `rules`.
    pub(super) solver: Option<Box<dyn Solver>>,
    pub(super) imported: Option<Box<dyn Imported>>,
    /// Whether an attribute states the sizes of its operand parts and of its result parts, if that
    /// does not follow from the parts.
    pub(super) states_sizes: Option<[bool; 2]>,
    plan: OnceLock<Box<Plan>>,
}
crate::interface!(OpDefinition);

/// A typed view that [`operations!`](crate::operations) made.
pub trait Defined {
    /// The description of its operation.
    fn definition() -> &'static OpDefinition;
}

/// A `const fn` cannot drop the old value. In a declaration that owns nothing.
const fn set<T>(field: &mut T, value: T) {
    std::mem::forget(std::mem::replace(field, value));
}

/// One method for each key that sets the field of the same name.
macro_rules! keys {
    ($($(#[$meta:meta])* $key:ident: $ty:ty $(=> $wrap:ident)?,)*) => {$(
        $(#[$meta])*
        #[must_use]
        pub const fn $key(mut self, $key: $ty) -> Self {
            self.$key = $($wrap)?($key);
            self
        }
    )*};
}

/// The keys that may follow `with` in a declaration.
#[allow(unused_parens, reason = "the macro wraps only some values")]
impl OpDefinition {
    /// Its structural traits.
    #[must_use]
    pub const fn traits(mut self, traits: Traits) -> Self {
        self.traits = self.traits.union(traits);
        self
    }

    /// How the types of its parts depend on each other. The rules are verified, and they let
    /// formats and builders leave types out.
    #[must_use]
    pub const fn types(mut self, rules: &'static [TypeRule]) -> Self {
        self.rules = rules;
        self
    }

    /// The operation that ends the one block of each region. A format leaves it out where it is
    /// bare.
    #[must_use]
    pub const fn implicit_terminator(mut self, name: &'static str) -> Self {
        set(&mut self.implicit_terminator, Some(Cow::Borrowed(name)));
        self.traits(Traits::SINGLE_BLOCK)
    }

    /// Checks the symbols that it refers to. See [`OpHooks::verify_symbol_uses`].
    #[must_use]
    pub const fn verify_symbol_uses(mut self, hook: VerifySymbolUses) -> Self {
        self.verify_symbol_uses = Some(hook);
        self.traits(Traits::SYMBOL_USER)
    }

    /// Its custom form, in MLIR's assembly format language. `docs/defining-dialects.md` lists the
    /// elements. It is compiled when first used; [`check`](Self::check) does that in a test.
    #[must_use]
    pub const fn format(mut self, format: &'static str) -> Self {
        set(&mut self.format, Some(Cow::Borrowed(format)));
        self
    }

    /// The dialect whose prefix may be left out in its regions.
    #[must_use]
    pub const fn default_dialect(mut self, namespace: &'static str) -> Self {
        set(&mut self.default_dialect, Cow::Borrowed(namespace));
        self
    }

    keys! {
        /// What it does to memory. Without this key, passes assume that it may do anything.
        effects: Effects => Some,
        /// Whether all its variadic operands have one length, and likewise its results, so that no
        /// attribute is needed to tell them apart.
        equal_sizes: bool,
        /// The operations that it may be directly in.
        parents: &'static [&'static str],
        /// What `custom<…>` refers to in its format.
        directives: &'static [Directive],
        /// Reads its custom form, in place of a format. See [`ParseOperation`].
        parse: Parse => Some,
        /// Writes its custom form, in place of a format. See [`OpHooks::print`].
        print: Print => Some,
        /// Checks further rules, after the declared ones. See [`OpHooks::verify`].
        verify: Verify => Some,
        /// Checks the rules that need its regions to be valid.
        verify_regions: Verify => Some,
        /// Suggests names for its results. See [`OpHooks::name_results`].
        name_results: NameResults => Some,
        /// Suggests names for the blocks of a region and their arguments.
        name_region: NameRegion => Some,
        /// Works out its results from constant operands. See [`Fold`].
        fold: FoldFn => Some,
        /// Makes its [patterns](crate::rewrite), when a driver first asks for them.
        patterns: fn() -> Vec<Pattern> => Some,
    }
}

impl OpDefinition {
    /// An operation with these parts and nothing else.
    pub const fn new(name: &'static str, parts: &'static [Part]) -> Self {
        OpDefinition {
            name: Cow::Borrowed(name),
            view_name: Cow::Borrowed(""),
            parts: Cow::Borrowed(parts),
            traits: Traits::NONE,
            effects: None,
            rules: &[],
            equal_sizes: false,
            parents: &[],
            implicit_terminator: None,
            default_dialect: Cow::Borrowed(""),
            format: None,
            directives: &[],
            parse: None,
            print: None,
            verify: None,
            verify_regions: None,
            verify_symbol_uses: None,
            name_results: None,
            name_region: None,
            fold: None,
            patterns: None,
            made_patterns: OnceLock::new(),
            has_properties: true,
            solver: None,
            imported: None,
            states_sizes: None,
            plan: OnceLock::new(),
        }
    }

    /// The name of the operation.
    pub fn name(&self) -> &str {
        &self.name
    }

    #[doc(hidden)]
    #[must_use]
    pub const fn viewed_as(mut self, view_name: &'static str) -> Self {
        set(&mut self.view_name, Cow::Borrowed(view_name));
        self
    }

    /// The name of its typed view, such as `AddIOp`. Bindings name their classes after it. Empty if
    /// it has no view.
    pub fn view_name(&self) -> &str {
        &self.view_name
    }

    /// Its parts, as declared.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// Fails if the declaration is malformed. Parsing, building or verifying the operation then
    /// fails with the same error.
    #[inline]
    pub fn check(&self) -> Result<()> {
        self.plan().compiled().map(drop)
    }

    /// Declares the operation in its dialect.
    pub fn declare<'d>(&'static self, dialect: &'d mut DialectBuilder) -> Target<'d> {
        self.attach_to(dialect.operation(self.name()))
    }

    fn attach_to<'d>(&'static self, mut target: Target<'d>) -> Target<'d> {
        target.attach_model(Model::borrowing::<dyn OpHooks>(self));
        if self.has_custom_form() {
            target.attach_model(Model::borrowing::<dyn ParseOperation>(self));
        }
        if let Some(effects) = &self.effects {
            target.attach_model(Model::borrowing::<dyn SideEffects>(effects));
        }
        if let Some(fold) = &self.fold {
            target.attach_model(Model::borrowing::<dyn Fold>(fold));
        }
        if self.patterns.is_some() {
            target.attach_model(Model::borrowing::<dyn Patterns>(self));
        }
        target.attach_model(Model::from_static(self));
        target
    }

    #[inline]
    pub(super) fn plan(&self) -> &Plan {
        self.plan.get_or_init(|| Box::new(Plan::new(self)))
    }
}

impl Patterns for OpDefinition {
    fn patterns(&self) -> &[Pattern] {
        self.made_patterns.get_or_init(|| self.patterns.map(|make| make()).unwrap_or_default())
    }
}

impl DialectBuilder {
    /// Declares the operation of the view `V`. More interfaces can be attached to what it returns.
    pub fn define<V: Defined>(&mut self) -> Target<'_> {
        V::definition().declare(self)
    }
}

impl Stage<'_> {
    /// Adds the operation of the view `V` to a dialect that the extension receives.
    pub fn define<V: Defined>(&mut self) -> Target<'_> {
        V::definition().attach_to(self.add_operation(V::definition().name()))
    }
}
