//! What running an operation does besides computing its results.

use std::ops::BitOr;

use crate::Result;
use crate::ir::{Op, Traits};

/// A set of side effects. It is also the simplest [`SideEffects`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Effects(u8);

impl Effects {
    /// It only computes its results, so it may be erased if they are unused, or merged with its like.
    pub const NONE: Effects = Effects(0);
    /// It reads memory.
    pub const READ: Effects = Effects(1);
    /// It writes memory, or does something else that can be observed.
    pub const WRITE: Effects = Effects(1 << 1);
    /// One of its results is newly allocated memory.
    pub const ALLOCATE: Effects = Effects(1 << 2);
    /// It frees memory.
    pub const FREE: Effects = Effects(1 << 3);
    /// It also has the effects of the operations in its regions.
    pub const RECURSIVE: Effects = Effects(1 << 4);
    /// What an operation without [`SideEffects`] is taken to do.
    pub const ANY: Effects = Self::READ.with(Self::WRITE).with(Self::ALLOCATE).with(Self::FREE);

    /// The effects of both; `|` for constants.
    #[must_use]
    #[inline]
    pub const fn with(self, other: Effects) -> Effects {
        Effects(self.0 | other.0)
    }

    /// Its effects that are not in `other`.
    #[must_use]
    #[inline]
    pub const fn without(self, other: Effects) -> Effects {
        Effects(self.0 & !other.0)
    }

    /// Whether it has any of `other`.
    #[inline]
    pub const fn intersects(self, other: Effects) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether nothing can tell if these happened, unless it uses the results of the operation.
    #[inline]
    pub const fn are_unobservable(self) -> bool {
        !self.intersects(Self::WRITE.with(Self::FREE))
    }
}

impl BitOr for Effects {
    type Output = Effects;

    #[inline]
    fn bitor(self, other: Effects) -> Effects {
        self.with(other)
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
            all = all | own.without(Effects::RECURSIVE);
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
