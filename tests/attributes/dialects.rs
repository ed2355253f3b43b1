use std::fmt::Write;

use dialect_registry::*;

use crate::{assert_prints, assert_refused, lenient_context};

struct Toy;

impl Dialect for Toy {
    const NAMESPACE: &'static str = "toy";

    fn initialize(toy: &mut DialectBuilder) -> Result<Self> {
        toy.ty("toy.ptr").attach::<dyn Parametric>(Pointer).attach::<MemRefElement>(MemRefElement);
        toy.ty("toy.box");
        toy.attribute("toy.flag");
        toy.attribute("toy.tiled").attach::<MemRefLayout>(MemRefLayout);
        Ok(Self)
    }
}

struct Pointer;

impl Parametric for Pointer {
    fn verify(&self, parameters: &[Attribute<'_>]) -> Result<()> {
        match parameters {
            [pointee] if pointee.as_type().is_some() => Ok(()),
            _ => Err(Error::new("a pointer takes one type")),
        }
    }

    fn print<'c>(&self, parameters: &[Attribute<'c>], printer: &mut Printer<'_, 'c>) {
        write!(printer, "<to ").unwrap();
        printer.attribute(parameters[0]);
        printer.text(">");
    }
}

fn registry() -> DialectRegistry {
    let registry = DialectRegistry::new();
    registry.insert::<Toy>().unwrap();
    registry
}

fn pointer_to(ty: Type<'_>) -> Result<Type<'_>> {
    Type::dialect(ty.context().type_name("toy.ptr"), &[Attribute::from_type(ty)?])
}

#[test]
fn asking_for_a_type_or_attribute_on_a_worker_loads_its_dialect() {
    let asks: [fn(&Context) -> String; 2] = [
        |context| pointer_to(Type::i32(context)).unwrap().to_string(),
        |context| {
            Attribute::dialect(context.attribute_name("toy.flag"), &[], Some(Type::i1(context)))
                .unwrap()
                .to_string()
        },
    ];
    for (ask, expected) in asks.into_iter().zip(["!toy.ptr<to i32>", "#toy.flag : i1"]) {
        let context = Context::with_registry(&registry()).unwrap();
        assert!(context.loaded_by_name("toy").is_none());
        assert_eq!(
            std::thread::scope(|scope| scope.spawn(|| ask(&context)).join().unwrap()),
            expected
        );
        assert!(context.loaded_by_name("toy").is_some());
    }
}

#[test]
fn an_undeclared_name_and_an_unregistered_dialect_are_different_errors() {
    let context = Context::with_registry(&registry()).unwrap();
    assert_refused(
        Type::dialect(context.type_name("toy.ptx"), &[]),
        "unknown type `ptx` in dialect `toy` (did you mean 'toy.ptr'?)",
    );
    assert_refused(
        Attribute::dialect(context.attribute_name("toy.ptr"), &[], None),
        "unknown attribute `ptr` in dialect `toy`",
    );
    let unregistered = Type::dialect(context.type_name("tox.ptr"), &[]).unwrap_err();
    assert_eq!(unregistered.kind(), ErrorKind::UnknownDialect);
    assert!(unregistered.to_string().contains("did you mean 'toy'"), "{unregistered}");
    assert_refused(Type::dialect(context.type_name("builtin.index"), &[]), "its own constructor");
}

#[test]
fn parameters_are_verified_and_have_a_default_syntax() {
    let context = &Context::with_registry(&registry()).unwrap();
    let parameters = [
        Attribute::from_type(Type::f32(context)).unwrap(),
        Attribute::integer(Type::i64(context), 4).unwrap(),
    ];
    assert_refused(
        Type::dialect(context.type_name("toy.ptr"), &parameters),
        "a pointer takes one type",
    );
    let made = Type::dialect(context.type_name("toy.box"), &parameters).unwrap();
    assert_eq!(made.to_string(), "!toy.box<f32, 4 : i64>");
    assert_eq!(
        (made.parameters_of("toy.box"), made.parameters_of("toy.ptr")),
        (Some(&parameters[..]), None)
    );
}

#[test]
fn memrefs_hold_what_opts_in_and_anything_opaque() -> Result<()> {
    let context = &Context::with_registry(&registry())?;
    context.allow_unregistered_dialects(true);
    let tiled = Attribute::dialect(context.attribute_name("toy.tiled"), &[], None)?;
    assert_prints(
        Type::memref_with(&[2], pointer_to(Type::i1(context))?, Some(tiled), None),
        "memref<2x!toy.ptr<to i1>, #toy.tiled>",
    );
    assert_refused(
        Type::memref(&[2], Type::dialect(context.type_name("toy.box"), &[])?),
        "invalid memref element type",
    );
    assert_prints(
        Type::vector(&[2], Type::opaque(StringAttr::new(context, "x"), b"t", &[])?),
        "vector<2x!x.t>",
    );
    Ok(())
}

trait Size: Send + Sync {
    fn bytes(&self, ty: Type<'_>) -> u32;
}
interface!(dyn Size);

struct Packed;

impl Size for Packed {
    fn bytes(&self, ty: Type<'_>) -> u32 {
        ty.bit_width().map_or(8, |width| width.div_ceil(8))
    }
}

#[test]
fn an_extension_attaches_models_to_existing_builtin_and_dialect_types() -> Result<()> {
    let context = &Context::with_registry(&registry())?;
    let types = [Type::i32(context), pointer_to(Type::i32(context))?, Type::f32(context)];
    let size = |ty: Type<'_>| ty.interface::<dyn Size>().unwrap().map(|model| model.bytes(ty));
    assert_eq!(types.map(size), [None; 3]);
    let late = DialectRegistry::new();
    late.add_extension(Extension::new(|stage: &mut Stage, _: &Builtin, _: &Toy| {
        stage.ty("builtin.integer").attach::<dyn Size>(Packed);
        stage.ty("toy.ptr").attach::<dyn Size>(Packed);
        Ok(())
    }));
    context.append_registry(&late)?;
    assert_eq!(types.map(size), [Some(4), Some(8), None]);
    Ok(())
}

#[test]
fn opaque_text_needs_permission_and_prints_so_that_it_reads_back() {
    fn opaque<'c>(context: &'c Context, dialect: &str, body: &str) -> Result<Type<'c>> {
        Type::opaque(StringAttr::new(context, dialect), body.as_bytes(), &[])
    }
    let strict = Context::with_registry(&registry()).unwrap();
    assert_refused(opaque(&strict, "x", "t"), "unregistered dialect 'x'");
    assert_refused(opaque(&strict, "toy", "t"), "does not allow types that it has not declared");
    let context = &lenient_context();
    assert_refused(opaque(context, "a b", "t"), "invalid dialect namespace");
    assert_prints(opaque(context, "x", r#"f<(i1) -> i1, ">">"#), r#"!x.f<(i1) -> i1, ">">"#);
    assert_prints(opaque(context, "x", "a<b> c<d>"), "!x<a<b> c<d>>");
    assert_prints(opaque(context, "x", r#""text""#), r#"!x<"text">"#);
    for body in ["a>, b = !x<c", "a(", "\"a", "a -", "\"\n\""] {
        assert_refused(opaque(context, "x", body), "would not read back");
    }
    context.allow_unregistered_dialects(false);
    assert_refused(opaque(context, "x", r#""text""#), "unregistered dialect 'x'");
}

#[test]
fn what_was_interned_before_an_append_gets_the_same_answers_after_it() {
    struct Strict;
    impl Parametric for Strict {
        fn verify(&self, parameters: &[Attribute<'_>]) -> Result<()> {
            if parameters.is_empty() { Err(Error::new("it needs a parameter")) } else { Ok(()) }
        }

        fn alias(&self, _: &[Attribute<'_>]) -> Option<String> {
            Some("strict".to_owned())
        }
    }
    let answers = |is_asked_before: bool| {
        let (registry, more) = (DialectRegistry::new(), DialectRegistry::new());
        registry.insert_dynamic("top", |top| Ok(_ = top.ty("top.it"))).unwrap();
        more.insert_dynamic("late", |_| Ok(())).unwrap();
        more.add_extension(Extension::by_name("strict", ["top"], |stage| {
            Ok(_ = stage.ty("top.it").attach::<dyn Parametric>(Strict))
        }));
        let context = Context::with_registry(&registry).unwrap();
        context.allow_unregistered_dialects(true);
        let ask = || {
            let module = parse_module(&context, r#"%0 = "x.y"() : () -> !top.it<1>"#).unwrap();
            let bare = Type::dialect(context.type_name("top.it"), &[]);
            let opaque = Attribute::opaque(StringAttr::new(&context, "late"), b"it", &[], None);
            (module.to_string().starts_with("!strict = "), bare.is_ok(), opaque.is_ok())
        };
        assert!(!is_asked_before || ask() == (false, true, true));
        context.append_registry(&more).unwrap();
        ask()
    };
    assert_eq!([false, true].map(answers), [(true, false, false); 2]);
}
