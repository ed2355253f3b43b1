//! Lets the hooks of a declaration take its view, and return either kind of error.
//!
//! A definition stores plain functions of an [`Op`]. [`operations!`](crate::operations) wraps a hook
//! in a call of the function here that has its key's name, which also gives a closure the types of
//! its other parameters.

use crate::{
    Attribute, Diagnostic, Error, FoldResults, NameHints, Op, OpPrinter, OpView, Result,
    SymbolTables,
};

/// What a hook may take first: an [`Op`], or the view of the operation that declares the hook.
#[diagnostic::on_unimplemented(message = "a hook of `{View}` takes that or `Op`, not `{Self}`")]
pub trait Subject<'a, 'c, View> {
    /// `op` as that.
    fn of(op: Op<'a, 'c>) -> Self;
}

impl<'a, 'c, View> Subject<'a, 'c, View> for Op<'a, 'c> {
    #[inline]
    fn of(op: Op<'a, 'c>) -> Self {
        op
    }
}

/// The operation of a hook that `View` declares.
pub struct Call<'a, 'c, View>(Op<'a, 'c>, std::marker::PhantomData<View>);

/// One method for each key whose hook may take a view.
#[allow(missing_docs, reason = "the keys are documented with `OpDefinition`")]
impl<'a, 'c, View: OpView<'a, 'c>> Call<'a, 'c, View> {
    #[inline]
    pub fn on(op: Op<'a, 'c>) -> Self {
        Call(op, std::marker::PhantomData)
    }

    #[inline]
    pub fn verify<S: Subject<'a, 'c, View>, E: Into<Diagnostic>>(
        self,
        hook: impl FnOnce(S) -> Result<(), E>,
    ) -> Result<(), Diagnostic> {
        hook(S::of(self.0)).map_err(|error| error.into().at_location(self.0.location()))
    }

    #[inline]
    pub fn verify_symbol_uses<S: Subject<'a, 'c, View>, E: Into<Diagnostic>>(
        self,
        tables: &SymbolTables<'a, 'c>,
        hook: impl FnOnce(S, &SymbolTables<'a, 'c>) -> Result<(), E>,
    ) -> Result<(), Diagnostic> {
        self.verify(|op| hook(op, tables))
    }

    #[inline]
    pub fn fold<S: Subject<'a, 'c, View>, E: Into<Error>>(
        self,
        operands: &[Option<Attribute<'c>>],
        hook: impl FnOnce(S, &[Option<Attribute<'c>>]) -> Result<FoldResults<'c>, E>,
    ) -> Result<FoldResults<'c>> {
        hook(S::of(self.0), operands).map_err(E::into)
    }

    #[inline]
    pub fn print<'p, S: Subject<'a, 'c, View>>(
        self,
        printer: &mut OpPrinter<'p, 'a, 'c>,
        hook: impl FnOnce(S, &mut OpPrinter<'p, 'a, 'c>),
    ) {
        hook(S::of(self.0), printer)
    }

    #[inline]
    pub fn name_results<'n, S: Subject<'a, 'c, View>>(
        self,
        hints: &mut NameHints<'n, 'a, 'c>,
        hook: impl FnOnce(S, &mut NameHints<'n, 'a, 'c>),
    ) {
        hook(S::of(self.0), hints)
    }
}
