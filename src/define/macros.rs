//! The declaration syntax. It expands to data and one-line accessors; the logic is in the other
//! files.

/// Declares operations. For each it makes a typed view, with an accessor for each part and a
/// `build` function, and an [`OpDefinition`](crate::define::OpDefinition).
///
/// The [module](crate::define) has an example, and `docs/defining-dialects.md` a whole dialect.
///
/// | Part | Accessor returns | `build` takes |
/// |---|---|---|
/// | `operand lhs: INDEX;` | `Value` | `ValueId` |
/// | `operand[optional] step: INDEX;` | `Option<Value>` | `Option<ValueId>` |
/// | `operand[variadic] sizes: INDEX;` | [`Values`](crate::define::Values) | `&[ValueId]` |
/// | `result sum: ANY;`, likewise | as for operands | see [`Draft`](crate::define::Draft) |
/// | `attribute count: attr::I64;` | `i64` | `i64` |
/// | `attribute[optional] count: attr::I64;` | `Option<i64>` | a setter, `.count(i64)` |
/// | `attribute count: attr::I64 = 1;`, which creation fills in | `i64` | a setter |
/// | `attribute[optional] count: attr::I64 = 1;`, which it does not | `i64` | a setter |
/// | `flag exact;` | `bool` | a setter, `.exact(bool)` |
/// | `region body: SINGLE_BLOCK;`, or `[variadic]` | `Region` | `RegionId` |
/// | `successor dest;`, or `[variadic]` | `Block` | `BlockId` |
///
/// Write `true_dest as "trueDest"` where MLIR's name is not the accessor's. With two or more
/// optional or variadic operands, their numbers are kept in the attribute `operandSegmentSizes`;
/// results have `resultSegmentSizes`.
///
/// The keys after `with` are the `const fn`s of [`OpDefinition`](crate::define::OpDefinition).
/// Traits and effects combine with `|`. The hooks for verifying, folding, printing and naming results
/// may take the view in place of an `Op`: write a function that does, or a closure such as
/// `|scale: ScaleOp| …`. A function may return either `Error` or `Diagnostic`.
///
/// # Panics
///
/// An accessor panics if its part is required and the operation lacks it, which cannot be once the
/// operation verifies. The `verify` hook runs after the operation's own parts have been checked,
/// but before the operations in its regions have.
#[macro_export]
macro_rules! operations {
    // A `with` can be told from the next declaration only if that starts with an attribute.
    ($($(#[$meta:meta])* $vis:vis $word:ident $($view:ident($op_name:literal))? { $($body:tt)* })*) => {
        $crate::__operations! {$(
            $(#[doc = concat!("`", $op_name, "`.")])?
            $(#[$meta])*
            $vis $word $($view($op_name))? { $($body)* }
        )*}
    };
}

/// [`operations!`], once each declaration has a doc comment.
#[doc(hidden)]
#[macro_export]
macro_rules! __operations {
    ($(
        $(#[$meta:meta])+
        $vis:vis struct $view:ident($op_name:literal) {$(
            $(#[$part_meta:meta])*
            $role:ident $([$arity:ident])? $name:ident $(as $text:literal)? $(: $constraint:path)? $(= $default:expr)?;
        )*}
        $($_none:vis with { $($keys:tt)* })?
    )*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $vis struct $view<'a, 'c>($crate::Op<'a, 'c>);

        impl<'a, 'c> $crate::OpView<'a, 'c> for $view<'a, 'c> {
            const NAME: &'static str = $op_name;

            #[inline]
            fn wrap(op: $crate::Op<'a, 'c>) -> Self {
                Self(op)
            }

            #[inline]
            fn op(self) -> $crate::Op<'a, 'c> {
                self.0
            }
        }

        impl<'a, 'c> $crate::define::__support::Subject<'a, 'c, Self> for $view<'a, 'c> {
            #[inline]
            fn of(op: $crate::Op<'a, 'c>) -> Self {
                Self(op)
            }
        }

        impl<'a, 'c> $crate::rewrite::ViewKind<'a, 'c> for $view<'_, '_> {
            type View = $view<'a, 'c>;
        }

        impl $crate::define::Defined for $view<'_, '_> {
            #[inline]
            fn definition() -> &'static $crate::define::OpDefinition {
                static DEFINITION: $crate::define::OpDefinition = $crate::__keys!(
                    $view [$crate::define::OpDefinition::new($op_name, $view::PARTS).viewed_as(stringify!($view))] $($($keys)*)?
                );
                &DEFINITION
            }
        }

        #[allow(dead_code, reason = "a private operation need not use all that is generated")]
        impl<'a, 'c> $view<'a, 'c> {
            const PARTS: &'static [$crate::define::Part] = &[$($crate::define::Part {
                name: ::std::borrow::Cow::Borrowed($crate::__part!(@name $name $($text)?)),
                accessor: stringify!($name),
                role: $crate::__part!(@role $role $($constraint)? $(, $default)?; $($arity)?),
                arity: $crate::__part!(@arity $role [$($arity)?] $($default)?),
            }),*];

            $($crate::__part! {
                @accessor [#[doc = concat!("The ", stringify!($role), " `", $crate::__part!(@name $name $($text)?), "`.")]
                    $(#[$part_meta])* #[inline] $vis]
                'a 'c $name ($crate::__part!(@name $name $($text)?)) $role [$($arity)?] $($constraint)? $(= $default)?
            })*
        }

        $crate::__builder! {
            [$vis $view] 'c [] [] [] $(($name ($crate::__part!(@name $name $($text)?)) $role [$($arity)?] $($constraint)? $(= $default)?))*
        }
    )*};
}

/// Applies the keys after `with` to a definition, one at a time.
#[doc(hidden)]
#[macro_export]
macro_rules! __keys {
    ($view:ident [$($made:tt)*]) => { $($made)* };
    // `|` is not `const`.
    ($view:ident [$($made:tt)*] $key:ident: $($first:ident)::+ $(| $($more:ident)::+)+ $(, $($rest:tt)*)?) => {
        $crate::__keys!($view [$($made)*.$key($($first)::+$(.union($($more)::+))+)] $($($rest)*)?)
    };
    // A function, or a closure that says what it takes, may take the view.
    ($view:ident $made:tt $key:ident: $($function:ident)::+ $(, $($rest:tt)*)?) => {
        $crate::__keys!(@hook $view $made $key ($($function)::+) [_] $($($rest)*)?)
    };
    ($view:ident $made:tt $key:ident: |$subject:tt: $($rest:tt)*) => {
        $crate::__keys!(@closure $view $made $key |$subject: $($rest)*)
    };
    ($view:ident [$($made:tt)*] $key:ident: $value:expr $(, $($rest:tt)*)?) => {
        $crate::__keys!($view [$($made)*.$key($value)] $($($rest)*)?)
    };

    // Nothing in a closure need name its error type.
    (@closure $view:ident $made:tt $key:ident $closure:expr $(, $($rest:tt)*)?) => {
        $crate::__keys!(@hook $view $made $key ($closure) [] $($($rest)*)?)
    };
    (@hook $view:ident [$($made:tt)*] $key:ident ($hook:expr) $error:tt $($rest:tt)*) => {
        $crate::__keys!($view [$($made)*.$key($crate::__keys!(@wrap $view $key $hook, $error))] $($rest)*)
    };

    (@wrap $view:ident verify $hook:expr, $error:tt) => {
        |op| $crate::__keys!(@call $view op).verify::<_, $crate::__keys!(@error $error Diagnostic)>($hook)
    };
    (@wrap $view:ident verify_regions $($rest:tt)*) => { $crate::__keys!(@wrap $view verify $($rest)*) };
    (@wrap $view:ident verify_symbol_uses $hook:expr, $error:tt) => {
        |op, tables| $crate::__keys!(@call $view op).verify_symbol_uses::<_, $crate::__keys!(@error $error Diagnostic)>(tables, $hook)
    };
    (@wrap $view:ident fold $hook:expr, $error:tt) => {
        |op, operands| $crate::__keys!(@call $view op).fold::<_, $crate::__keys!(@error $error Error)>(operands, $hook)
    };
    (@wrap $view:ident print $hook:expr, $error:tt) => { |op, printer| $crate::__keys!(@call $view op).print(printer, $hook) };
    (@wrap $view:ident name_results $hook:expr, $error:tt) => { |op, hints| $crate::__keys!(@call $view op).name_results(hints, $hook) };
    (@wrap $view:ident $other:ident $value:expr, $error:tt) => { $value };

    (@call $view:ident $op:ident) => { $crate::define::__support::Call::<$view<'_, '_>>::on($op) };
    (@error [_] $usual:ident) => { _ };
    (@error [] $usual:ident) => { $crate::$usual };
}

/// What [`operations!`] makes of one part.
#[doc(hidden)]
#[macro_export]
macro_rules! __part {
    (@name $name:ident) => { stringify!($name) };
    (@name $name:ident $text:literal) => { $text };

    (@role operand $constraint:path; $($arity:ident)?) => { $crate::define::Role::Operand(&$constraint) };
    (@role result $constraint:path; $($arity:ident)?) => { $crate::define::Role::Result(&$constraint) };
    (@role region $constraint:path; $($arity:ident)?) => { $crate::define::Role::Region(&$constraint) };
    (@role successor; $($arity:ident)?) => { $crate::define::Role::Successor };
    (@role flag;) => { $crate::__part!(@attribute $crate::define::attr::Unit, None) };
    (@role attribute $kind:path; $(optional)?) => { $crate::__part!(@attribute $kind, None) };
    (@role attribute $kind:path, $default:expr;) => { $crate::__part!(@default $kind, $default, true) };
    (@role attribute $kind:path, $default:expr; optional) => { $crate::__part!(@default $kind, $default, false) };
    (@default $kind:path, $default:expr, $is_stored:literal) => {
        $crate::__part!(@attribute $kind, Some($crate::define::DefaultValue {
            is_stored: $is_stored,
            make: |context| <$kind as $crate::define::attr::Kind>::make(context, $default),
            matches: |attribute| <$kind as $crate::define::attr::Kind>::get(attribute) == Some($default),
        }))
    };
    (@attribute $kind:path, $default:expr) => {
        $crate::define::Role::Attribute(&$crate::define::AttributeConstraint::of::<$kind>(), $default)
    };

    (@arity flag []) => { $crate::define::Arity::Optional };
    (@arity attribute [$(optional)?] $default:expr) => { $crate::define::Arity::Optional };
    (@arity $role:ident []) => { $crate::define::Arity::Single };
    (@arity $role:ident [optional]) => { $crate::define::Arity::Optional };
    (@arity $role:ident [variadic]) => { $crate::define::Arity::Variadic };

    (@accessor [$($head:tt)*] $a:lifetime $c:lifetime $name:ident ($text:expr) flag []) => {
        $($head)* fn $name(self) -> bool {
            self.0.property($text).is_some()
        }
    };
    (@accessor [$($head:tt)*] $a:lifetime $c:lifetime $name:ident ($text:expr) attribute [optional] $kind:path) => {
        $($head)* fn $name(self) -> Option<<$kind as $crate::define::attr::Kind>::Value<$c>> {
            self.0.property($text).and_then(<$kind as $crate::define::attr::Kind>::get)
        }
    };
    (@accessor [$($head:tt)*] $a:lifetime $c:lifetime $name:ident ($text:expr) attribute [$(optional)?] $kind:path $(= $default:expr)?) => {
        $($head)* fn $name(self) -> <$kind as $crate::define::attr::Kind>::Value<$c> {
            let value = self.0.property($text).and_then(<$kind as $crate::define::attr::Kind>::get);
            $crate::define::__support::required(value $(.or(Some($default)))?, self.0, $text)
        }
    };
    (@accessor $head:tt $a:lifetime $c:lifetime $name:ident $text:tt region $arity:tt $constraint:path) => {
        $crate::__part!(@group $head $name $text $arity regions $crate::Region<$a, $c>, $crate::define::Regions<$a, $c>);
    };
    (@accessor $head:tt $a:lifetime $c:lifetime $name:ident $text:tt successor $arity:tt) => {
        $crate::__part!(@group $head $name $text $arity successors $crate::Block<$a, $c>, $crate::define::Blocks<$a, $c>);
    };
    (@accessor $head:tt $a:lifetime $c:lifetime $name:ident $text:tt $role:ident $arity:tt $constraint:path) => {
        $crate::__part!(@group $head $name $text $arity values $crate::Value<$a, $c>, $crate::define::Values<$a, $c>);
    };

    (@group [$($head:tt)*] $name:ident ($text:expr) [] $method:ident $one:ty, $many:ty) => {
        $($head)* fn $name(self) -> $one {
            $crate::define::__support::required($crate::__part!(@members self $method $text).next(), self.0, $text)
        }
    };
    (@group [$($head:tt)*] $name:ident ($text:expr) [optional] $method:ident $one:ty, $many:ty) => {
        $($head)* fn $name(self) -> Option<$one> {
            $crate::__part!(@members self $method $text).next()
        }
    };
    (@group [$($head:tt)*] $name:ident ($text:expr) [variadic] $method:ident $one:ty, $many:ty) => {
        $($head)* fn $name(self) -> $many {
            $crate::__part!(@members self $method $text)
        }
    };
    (@members $view:ident $method:ident $text:expr) => {
        <Self as $crate::define::Defined>::definition()
            .$method($view.0, const { $crate::define::__support::position(Self::PARTS, $text) })
    };
}

/// [Defines](crate::DialectBuilder::define) several operations:
/// `define_all!(dialect; AddOp, MulOp)`.
#[macro_export]
macro_rules! define_all {
    ($dialect:expr; $($view:ty),* $(,)?) => {
        for definition in [$(<$view as $crate::define::Defined>::definition()),*] {
            definition.declare($dialect);
        }
    };
}

/// What the expansions call.
pub mod support {
    use std::borrow::Cow;

    pub use super::super::enums::parse_case;
    pub use super::super::typed_hooks::{Call, Subject};
    use crate::Op;
    use crate::define::Part;

    /// The index of the part called `name`.
    pub const fn position(parts: &[Part], name: &str) -> usize {
        let mut index = 0;
        while !matches!(&parts[index].name, Cow::Borrowed(own) if is_same(own.as_bytes(), name.as_bytes()))
        {
            index += 1;
        }
        index
    }

    const fn is_same(a: &[u8], b: &[u8]) -> bool {
        match (a, b) {
            ([x, a @ ..], [y, b @ ..]) => *x == *y && is_same(a, b),
            _ => a.is_empty() && b.is_empty(),
        }
    }

    /// A part that an operation has if it verifies.
    #[inline]
    #[track_caller]
    pub fn required<T>(part: Option<T>, op: Op<'_, '_>, name: &str) -> T {
        match part {
            Some(part) => part,
            None => missing(op, name),
        }
    }

    #[cold]
    #[track_caller]
    fn missing(op: Op<'_, '_>, name: &str) -> ! {
        panic!(
            "'{}' has no valid '{name}'; verify an operation before reading it through a view",
            op.name().as_str()
        )
    }
}
