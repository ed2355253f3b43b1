//! The `build` function of a view, and the typed setters on what it returns.

/// Gathers, part by part, the parameters of `build`, the calls that pass them on, and the setters.
#[doc(hidden)]
#[macro_export]
macro_rules! __builder {
    ($head:tt $c:lifetime [$($parameters:tt)*] [$($calls:tt)*] $setters:tt ($name:ident ($text:expr) attribute [] $kind:path) $($rest:tt)*) => {
        $crate::__builder!($head $c [$($parameters)* $name: <$kind as $crate::define::attr::Kind>::Value<$c>,]
            [$($calls)* .set::<$kind>($text, $name)] $setters $($rest)*);
    };
    ($head:tt $c:lifetime $parameters:tt $calls:tt [$($setters:tt)*] ($name:ident $text:tt attribute $arity:tt $kind:path $(= $default:expr)?) $($rest:tt)*) => {
        $crate::__builder!($head $c $parameters $calls [$($setters)* ($name $text $kind)] $($rest)*);
    };
    ($head:tt $c:lifetime $parameters:tt $calls:tt [$($setters:tt)*] ($name:ident $text:tt flag []) $($rest:tt)*) => {
        $crate::__builder!($head $c $parameters $calls [$($setters)* ($name $text)] $($rest)*);
    };
    ($head:tt $c:lifetime $parameters:tt $calls:tt $setters:tt ($name:ident $text:tt operand $arity:tt $constraint:path) $($rest:tt)*) => {
        $crate::__builder!(@pass $name $arity operands ValueId $head $c $parameters $calls $setters $($rest)*);
    };
    ($head:tt $c:lifetime $parameters:tt $calls:tt $setters:tt ($name:ident $text:tt region $arity:tt $constraint:path) $($rest:tt)*) => {
        $crate::__builder!(@pass $name $arity regions RegionId $head $c $parameters $calls $setters $($rest)*);
    };
    ($head:tt $c:lifetime $parameters:tt $calls:tt $setters:tt ($name:ident $text:tt successor $arity:tt) $($rest:tt)*) => {
        $crate::__builder!(@pass $name $arity successors BlockId $head $c $parameters $calls $setters $($rest)*);
    };
    ($head:tt $c:lifetime $parameters:tt $calls:tt $setters:tt ($name:ident $text:tt result $($more:tt)*) $($rest:tt)*) => {
        $crate::__builder!($head $c $parameters $calls $setters $($rest)*);
    };

    (@pass $name:ident [] $method:ident $id:ident $head:tt $c:lifetime [$($parameters:tt)*] [$($calls:tt)*] $($rest:tt)*) => {
        $crate::__builder!($head $c [$($parameters)* $name: $crate::$id,] [$($calls)* .$method(&[$name])] $($rest)*);
    };
    (@pass $name:ident [optional] $method:ident $id:ident $head:tt $c:lifetime [$($parameters:tt)*] [$($calls:tt)*] $($rest:tt)*) => {
        $crate::__builder!($head $c [$($parameters)* $name: Option<$crate::$id>,] [$($calls)* .$method($name.as_slice())] $($rest)*);
    };
    (@pass $name:ident [variadic] $method:ident $id:ident $head:tt $c:lifetime [$($parameters:tt)*] [$($calls:tt)*] $($rest:tt)*) => {
        $crate::__builder!($head $c [$($parameters)* $name: &[$crate::$id],] [$($calls)* .$method($name)] $($rest)*);
    };

    // With nothing left to set, a plain draft will do.
    ($head:tt $c:lifetime $parameters:tt $calls:tt []) => {
        $crate::__builder!(@build $head $c $parameters $calls [$crate::define::Draft] [::std::convert::identity] []);
    };
    // A method needs a type of the declaring crate, and a macro cannot make up a name for one. So
    // each is called the same, in a scope of its own.
    ([$vis:vis $view:ident] $c:lifetime $parameters:tt $calls:tt [$(($name:ident $($setter:tt)*))+]) => {
        const _: () = {
            /// A draft with a setter for each optional attribute.
            #[must_use = "nothing is built until `finish` or `value` is called"]
            $vis struct TypedDraft<'b, 'm, $c>($crate::define::Draft<'b, 'm, $c>);

            impl<'b, 'm, $c> From<TypedDraft<'b, 'm, $c>> for $crate::define::Draft<'b, 'm, $c> {
                fn from(typed: TypedDraft<'b, 'm, $c>) -> Self {
                    typed.0
                }
            }

            #[allow(dead_code, missing_docs, reason = "they are those of `Draft`")]
            impl<$c> TypedDraft<'_, '_, $c> {
                $($crate::__builder!(@name $name [$vis] $c $($setter)*);)+

                #[inline]
                $vis fn results(self, types: &[$crate::Type<$c>]) -> Self {
                    Self(self.0.results(types))
                }

                #[inline]
                $vis fn attribute(self, name: &str, value: $crate::Attribute<$c>) -> Self {
                    Self(self.0.attribute(name, value))
                }

                #[inline]
                $vis fn set<K: $crate::define::attr::Kind>(self, name: &str, value: K::Value<$c>) -> Self {
                    Self(self.0.set::<K>(name, value))
                }

                #[inline]
                $vis fn finish(self) -> $crate::Result<$crate::OpId> {
                    self.0.finish()
                }

                #[inline]
                $vis fn value(self) -> $crate::Result<$crate::ValueId> {
                    self.0.value()
                }

                #[inline]
                $vis fn into_state(self) -> $crate::Result<$crate::OperationState<$c>> {
                    self.0.into_state()
                }
            }

            $crate::__builder!(@build [$vis $view] $c $parameters $calls [TypedDraft] [TypedDraft] [
                ///
                /// What it returns is like a `Draft`, with setters for:
                $(#[doc = concat!("`", stringify!($name), "`")])+
            ]);
        };
    };

    (@build [$vis:vis $view:ident] $c:lifetime [$($parameters:tt)*] [$($calls:tt)*] [$($draft:tt)*] [$($wrap:tt)*] [$($docs:tt)*]) => {
        #[allow(dead_code, reason = "a private operation need not use all that is generated")]
        impl<$c> $view<'_, $c> {
            /// Starts to build one, from its required attributes and its operands, regions and
            /// successors.
            $($docs)*
            #[allow(clippy::too_many_arguments, reason = "there is one for each part")]
            $vis fn build<'b, 'm>(builder: &'b mut $crate::Builder<'m, $c>, $($parameters)*) -> $($draft)*<'b, 'm, $c> {
                $($wrap)*(<Self as $crate::define::Defined>::definition().draft(builder) $($calls)*)
            }
        }
    };

    // A setter gives way to a draft's own method.
    (@name results $($rest:tt)*) => { $crate::__builder!(@setter with_results $($rest)*); };
    (@name attribute $($rest:tt)*) => { $crate::__builder!(@setter with_attribute $($rest)*); };
    (@name set $($rest:tt)*) => { $crate::__builder!(@setter with_set $($rest)*); };
    (@name finish $($rest:tt)*) => { $crate::__builder!(@setter with_finish $($rest)*); };
    (@name value $($rest:tt)*) => { $crate::__builder!(@setter with_value $($rest)*); };
    (@name into_state $($rest:tt)*) => { $crate::__builder!(@setter with_into_state $($rest)*); };
    (@name $($rest:tt)*) => { $crate::__builder!(@setter $($rest)*); };

    (@setter $name:ident [$vis:vis] $c:lifetime ($text:expr) $kind:path) => {
        #[inline]
        $vis fn $name(self, value: <$kind as $crate::define::attr::Kind>::Value<$c>) -> Self {
            Self(self.0.set::<$kind>($text, value))
        }
    };
    (@setter $name:ident [$vis:vis] $c:lifetime ($text:expr)) => {
        #[inline]
        #[allow(clippy::wrong_self_convention, reason = "it is called as the accessor is")]
        $vis fn $name(self, is_set: bool) -> Self {
            Self(self.0.flag($text, is_set))
        }
    };
}
