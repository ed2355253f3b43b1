//! The core alone, under a small IR of its own: expression trees whose operations come from
//! dialects.
//!
//! `cargo run --no-default-features --example own_ir`

use dialect_registry::{
    Context, DialectRegistry, Error, Extension, OperationName, Result, interface,
};

enum Expr<'c> {
    Number(f64),
    Apply(OperationName<'c>, Vec<Expr<'c>>),
}

/// How an operation computes its result. A dialect may leave this to an extension.
trait Evaluate: Send + Sync {
    fn evaluate(&self, operands: &[f64]) -> f64;
}
interface!(dyn Evaluate);

impl<F: Fn(&[f64]) -> f64 + Send + Sync> Evaluate for F {
    fn evaluate(&self, operands: &[f64]) -> f64 {
        self(operands)
    }
}

impl Expr<'_> {
    fn value(&self) -> Result<f64> {
        let (name, operands) = match self {
            Expr::Number(number) => return Ok(*number),
            Expr::Apply(name, operands) => (name, operands),
        };
        let operands: Vec<_> = operands.iter().map(Expr::value).collect::<Result<_>>()?;
        // The first thread to ask loads the operation's dialect and applies its extensions.
        match name.interface::<dyn Evaluate>()? {
            Some(model) => Ok(model.evaluate(&operands)),
            None => Err(Error::new(format_args!(
                "'{name}' cannot be evaluated; attach `Evaluate` to it"
            ))),
        }
    }
}

fn registry() -> Result<DialectRegistry> {
    let registry = DialectRegistry::new();
    registry.insert_dynamic("calc", |calc| {
        calc.operation("calc.add").attach::<dyn Evaluate>(|operands: &[f64]| operands.iter().sum());
        calc.operation("calc.mul")
            .attach::<dyn Evaluate>(|operands: &[f64]| operands.iter().product());
        Ok(())
    })?;
    registry.insert_dynamic("geometry", |geometry| {
        geometry.operation("geometry.length");
        Ok(())
    })?;
    registry.insert_dynamic("unused", |_| Ok(()))?;
    registry.add_extension(Extension::by_name("Euclidean length", ["geometry"], |stage| {
        let length = |sides: &[f64]| sides.iter().map(|side| side * side).sum::<f64>().sqrt();
        stage.operation("geometry.length").attach::<dyn Evaluate>(length);
        Ok(())
    }));
    Ok(registry)
}

fn main() -> Result<()> {
    let context = Context::with_registry(&registry()?)?;
    let apply = |name, operands| Expr::Apply(context.operation_name(name), operands);
    let hypotenuse = |scale: f64| {
        let side = |length| apply("calc.mul", vec![Expr::Number(scale), Expr::Number(length)]);
        apply("geometry.length", vec![side(3.0), side(4.0)]).value()
    };

    let lengths = std::thread::scope(|scope| {
        let threads = [1.0, 2.0, 3.0, 4.0].map(|scale| scope.spawn(move || hypotenuse(scale)));
        threads
            .into_iter()
            .map(|thread| thread.join().expect("no thread panics"))
            .collect::<Result<Vec<_>>>()
    })?;
    let loaded: Vec<_> =
        context.loaded_dialects().iter().map(|dialect| dialect.namespace()).collect();
    println!("lengths: {lengths:?}\nloaded: {loaded:?}");
    assert_eq!(lengths, [5.0, 10.0, 15.0, 20.0]);
    assert_eq!(loaded, ["builtin", "calc", "geometry"]);
    Ok(())
}
