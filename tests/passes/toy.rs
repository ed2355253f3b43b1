//! A stranger's dialect, which gets every pass by attaching models.

use dialect_registry::define::*;
use dialect_registry::interfaces::*;
use dialect_registry::*;

use crate::support::*;

operations! {
    /// A function.
    struct FuncOp("toy.func") {
        attribute sym_name: attr::SymbolName;
        attribute function_type: attr::FunctionType;
        attribute[optional] sym_visibility: attr::Str;
        region body: ANY_REGION;
    } with {
        traits: function::TRAITS,
        parse: function::parse,
        print: function::print,
        verify: function::verify,
    }
}

struct ToyInlining;

impl Inlining for ToyInlining {
    fn inlinable(&self, op: Op<'_, '_>) -> Inlinable {
        if op.name().as_str() == "toy.pinned" { Inlinable::Nowhere } else { Inlinable::Anywhere }
    }

    fn cast<'c>(&self, _: Type<'c>, to: Type<'c>) -> Option<&str> {
        to.as_shaped().map(|_| "toy.cast")
    }
}

/// The standard dialects with their inlining, `toy`, and unregistered dialects.
pub(crate) fn with_toy(threads: usize) -> Context {
    let registry = standard();
    dialects::register_all_inlining(&registry);
    let toy = DialectDefinition::dynamic("toy", |dialect| {
        dialect.define_function::<FuncOp>();
        let mut plain = |name, traits: Traits, attach: fn(&mut Target<'_>)| {
            attach(dialect.operation(name).attach::<dyn OpHooks>(traits))
        };
        plain("toy.return", Traits::TERMINATOR, |it| _ = it.attach::<ReturnLike>(ReturnLike));
        plain("toy.yield", Traits::TERMINATOR, |_| ());
        plain("toy.call", Traits::NONE, |it| _ = it.attach::<dyn Call>(CallBySymbol("callee")));
        plain("toy.apply", Traits::NONE, |it| _ = it.attach::<dyn Call>(CallByValue));
        plain("toy.lambda", Traits::NONE, |it| _ = it.attach::<dyn Callable>(StandardFunction));
        plain("toy.forever", Traits::NO_TERMINATOR, |it| _ = it.attach::<dyn LoopLike>(Loop));
        plain("toy.once", Traits::NONE, |it| {
            it.attach::<dyn RegionBranch>(RunsOnce("toy.yield"));
        });
        plain("toy.cast", Traits::NONE, |_| ());
        plain("toy.pinned", Traits::NONE, |_| ());
        dialect.attach::<dyn Inlining>(ToyInlining);
        Ok(())
    });
    registry.insert_definition(toy).unwrap();
    let context = context_on(&registry, threads);
    context.allow_unregistered_dialects(true);
    context
}

/// Like [`after`], with [`with_toy`].
pub(crate) fn toy_after(pipeline: &str, text: &str) -> String {
    after_in(&with_toy(0), pipeline, text)
}
