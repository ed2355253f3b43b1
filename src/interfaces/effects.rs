//! What running an operation does besides computing its results.

use crate::Result;
use crate::ir::{Op, Traits};

bitflags::bitflags! {
    /// A set of side effects. It is also the simplest [`SideEffects`].
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Effects: u8 {
        /// It reads memory.
        const READ = 1;
        /// It writes memory, or does something else that can be observed.
        const WRITE = 1 << 1;
        /// One of its results is newly allocated memory.
        const ALLOCATE = 1 << 2;
        /// It frees memory.
        const FREE = 1 << 3;
        /// It also has the effects of the operations in its regions.
        const RECURSIVE = 1 << 4;
    }
}

impl Effects {
    /// It only computes its results, so it may be erased if they are unused, or merged with its
    /// like.
    pub const NONE: Self = Self::empty();
    /// What an operation without [`SideEffects`] is taken to do.
    pub const ANY: Self = Self::all().difference(Self::RECURSIVE);

    /// Whether nothing can tell if these happened, unless it uses the results of the operation.
    #[inline]
    pub const fn are_unobservable(self) -> bool {
        !self.intersects(Self::WRITE.union(Self::FREE))
    }
}

/// An operation interface that lists side effects. An operation without it may do anything.
///
/// ```
/// use dialect_registry::{Context, DialectDefinition, Effects, SideEffects, parse_module};
///
/// let context = Context::new();
/// context.load_definition(&DialectDefinition::dynamic("toy", |dialect| {
///     dialect.operation("toy.input").attach::<dyn SideEffects>(Effects::READ);
///     dialect.operation("toy.unknown");
///     Ok(())
/// }))?;
/// let module = parse_module(&context, r#""toy.input"() : () -> ()  "toy.unknown"() : () -> ()"#)?;
/// let effects: Vec<_> = module.root().children().map(|op| op.effects().unwrap()).collect();
/// assert_eq!(effects, [Effects::READ, Effects::ANY]);
/// # Ok::<(), dialect_registry::Diagnostic>(())
/// ```
pub trait SideEffects: Send + Sync {
    /// The effects of `op`.
    fn effects(&self, op: Op<'_, '_>) -> Effects;
}

crate::interface!(dyn SideEffects);

impl SideEffects for Effects {
    fn effects(&self, _: Op<'_, '_>) -> Effects {
        *self
    }
}

impl Op<'_, '_> {
    /// What its [`SideEffects`] say, or [`Effects::ANY`].
    #[inline]
    pub fn own_effects(self) -> Result<Effects> {
        Ok(self.interface::<dyn SideEffects>()?.map_or(Effects::ANY, |model| model.effects(self)))
    }

    /// Its effects, with those of the operations in it in place of [`Effects::RECURSIVE`].
    #[inline]
    pub fn effects(self) -> Result<Effects> {
        let own = self.own_effects()?;
        if own.intersects(Effects::RECURSIVE) { self.nested_effects() } else { Ok(own) }
    }

    fn nested_effects(self) -> Result<Effects> {
        let (mut all, mut walk) = (Effects::NONE, self.walk());
        while let Some(op) = walk.next().filter(|_| all != Effects::ANY) {
            let own = op.own_effects()?;
            if !own.intersects(Effects::RECURSIVE) {
                walk.skip_regions();
            }
            all |= own.difference(Effects::RECURSIVE);
        }
        Ok(all)
    }

    /// Whether erasing it changes nothing: it is no terminator or symbol, nothing uses its results,
    /// and it at most reads and allocates.
    #[inline]
    pub fn is_dead(self) -> Result<bool> {
        Ok(self.is_unused() && self.is_erasable() && self.effects()?.are_unobservable())
    }

    /// Whether the structure of the IR can do without it.
    #[inline]
    pub(crate) fn is_erasable(self) -> bool {
        let needed = Traits::TERMINATOR | Traits::SYMBOL | Traits::OPTIONAL_SYMBOL;
        self.num_successors() == 0
            && match self.traits() {
                Some(traits) => !traits.intersects(needed),
                // Only its place and its attributes can tell what an opaque operation is not.
                None => self.next().is_some() && self.symbol_name().is_none(),
            }
    }
}
