//! Interfaces: the questions that can be asked of operations, types, attributes and dialects.

use std::any::{Any, TypeId};

use crate::core::sync::hash_type;

/// A trait object or plain struct that can be attached to operations, types, attributes and
/// dialects. Implement it with [`interface!`](crate::interface).
pub trait Interface: Send + Sync + 'static {
    /// The name that messages use.
    const NAME: &'static str;
    /// The one dialect that may attach this interface to its dependencies.
    const OWNER: Option<&'static str> = None;
    /// How to get a model, for the error about an open promise.
    const PROVIDED_BY: Option<&'static str> = None;
    /// A check that everything with this interface must pass.
    const VERIFIER: Option<&'static dyn Verifier> = None;
}

/// An interface that any number of extensions may [contribute](super::Target::contribute) to, for
/// one target. It has no [owner](Interface::OWNER).
///
/// ```
/// use dialect_registry::{Context, Contributable, DialectRegistry, Extension, interface};
///
/// struct Hint(&'static str);
/// interface!(Hint);
/// impl Contributable for Hint {}
///
/// let registry = DialectRegistry::new();
/// registry.insert_dynamic("toy", |toy| Ok(_ = toy.operation("toy.mul")))?;
/// for (plugin, hint) in [("vectors", "widen"), ("bits", "shift")] {
///     registry.add_extension(Extension::by_name(plugin, ["toy"], move |stage| {
///         stage.operation("toy.mul").contribute::<Hint>(plugin, Hint(hint));
///         Ok(())
///     }));
/// }
/// let context = Context::with_registry(&registry)?;
/// let hints = context.operation_name("toy.mul").contributions::<Hint>()?;
/// assert!(hints.map(|hint| hint.0).eq(["shift", "widen"]));
/// # Ok::<(), dialect_registry::Error>(())
/// ```
pub trait Contributable: Interface {}

/// Marks the types that [`Interface::VERIFIER`] can hold. The IR defines and runs them.
pub trait Verifier: Any + Send + Sync {}

/// Says that an `M` can serve as this interface. [`interface!`](crate::interface) implements it.
pub trait Accepts<M>: Interface {
    /// Views the model as the interface.
    fn view(model: &M) -> &Self;
}

/// A value that can be attached as a model of the interface `I`.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a model of `{I}`")]
pub trait ModelOf<I: ?Sized>: Send + Sync + Sized + 'static {
    /// Views the model as the interface.
    fn view(&self) -> &I;
}

impl<I: Accepts<M> + ?Sized, M: Send + Sync + 'static> ModelOf<I> for M {
    fn view(&self) -> &I {
        I::view(self)
    }
}

/// Makes a trait, or a struct that is its own model, an [`Interface`].
///
/// The options, in this order, are [`owner`](Interface::OWNER),
/// [`provided_by`](Interface::PROVIDED_BY) and [`verifier`](Interface::VERIFIER).
///
/// ```
/// use dialect_registry::interface;
///
/// trait Cost: Send + Sync {
///     fn cycles(&self) -> u32;
/// }
/// interface!(dyn Cost, provided_by = "add the extension `toy_costs`");
///
/// struct Offloadable;
/// interface!(Offloadable, owner = "omp");
/// ```
#[macro_export]
macro_rules! interface {
    (dyn $name:path $(, $($options:tt)*)?) => {
        $crate::interface!(@declare dyn $name, stringify!($name) $(, $($options)*)?);
        impl<M: $name + 'static> $crate::Accepts<M> for dyn $name {
            fn view(model: &M) -> &Self {
                model
            }
        }
    };
    (@declare $interface:ty, $name:expr
        $(, owner = $owner:expr)? $(, provided_by = $hint:expr)? $(, verifier = $verifier:expr)? $(,)?
    ) => {
        impl $crate::Interface for $interface {
            const NAME: &'static str = $name;
            $(const OWNER: Option<&'static str> = Some($owner);)?
            $(const PROVIDED_BY: Option<&'static str> = Some($hint);)?
            $(const VERIFIER: Option<&'static dyn $crate::Verifier> = Some(&$verifier);)?
        }
    };
    ($name:ty $(, $($options:tt)*)?) => {
        $crate::interface!(@declare $name, stringify!($name) $(, $($options)*)?);
        impl $crate::Accepts<$name> for $name {
            fn view(model: &Self) -> &Self {
                model
            }
        }
    };
}

/// An [`Interface`] as a value.
pub(crate) struct InterfaceInfo {
    pub(crate) id: TypeId,
    pub(crate) name: &'static str,
    pub(crate) owner: Option<&'static str>,
    pub(crate) provided_by: Option<&'static str>,
    pub(crate) verifier: Option<&'static dyn Verifier>,
    /// Whether it was [declared by name](super::Model::named), and `id` is only its carrier's.
    pub(crate) is_named: bool,
}

impl InterfaceInfo {
    pub(crate) const fn describe<I: Interface + ?Sized>() -> Self {
        Self {
            id: TypeId::of::<I>(),
            name: I::NAME,
            owner: I::OWNER,
            provided_by: I::PROVIDED_BY,
            verifier: I::VERIFIER,
            is_named: false,
        }
    }

    pub(crate) fn of<I: Interface + ?Sized>() -> &'static Self {
        const { &Self::describe::<I>() }
    }

    #[inline]
    pub(crate) fn is(&self, other: &Self) -> bool {
        self.id == other.id
            && self.is_named == other.is_named
            && (!self.is_named || self.name == other.name)
    }

    pub(crate) fn hash_value(&self) -> u64 {
        hash_type(self.id)
    }
}
