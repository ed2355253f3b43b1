use dialect_registry::transforms::Cse;

use crate::{after, context, function};

/// How many operations called `name` are left of `body`.
fn left(name: &str, body: &str) -> usize {
    let text = function("%m: memref<f32>, %x: f32, %c: i1", body);
    after(Cse, &context(), &text).root().walk().filter(|op| op.name().as_str() == name).count()
}

#[test]
fn loads_merge_unless_something_may_write_between_them() {
    let loads_around = |between: &str| {
        let load = "memref.load %m[] : memref<f32>";
        left(
            "memref.load",
            &format!(r#"%a = {load} {between} %b = {load} "t.use"(%a, %b) : (f32, f32) -> ()"#),
        )
    };
    assert_eq!(loads_around("%n = memref.alloc() : memref<f32>"), 1);
    assert_eq!(loads_around("scf.if %c {}"), 1);
    assert_eq!(loads_around("memref.store %x, %m[] : memref<f32>"), 2);
    assert_eq!(loads_around("scf.if %c { memref.copy %m, %m : memref<f32> to memref<f32> }"), 2);
}

#[test]
fn allocations_never_merge_but_may_be_dead() {
    let two = "%a = memref.alloc() : memref<f32>  %b = memref.alloc() : memref<f32>";
    assert_eq!(left("memref.alloc", two), 0);
    assert_eq!(
        left(
            "memref.alloc",
            &format!(r#"{two} "t.use"(%a, %b) : (memref<f32>, memref<f32>) -> ()"#)
        ),
        2
    );
    assert_eq!(left("memref.dealloc", "memref.dealloc %m : memref<f32>"), 1);
}

#[test]
fn an_operation_is_dead_if_it_is_unused_and_only_reads_or_allocates() {
    let body = "%m = memref.alloc() : memref<i8>  %x = memref.load %m[] : memref<i8>  %n = memref.alloc() : memref<i8>
                scf.if %c { memref.dealloc %m : memref<i8> }  scf.if %c {}";
    let context = context();
    let module = dialect_registry::parse_module(&context, &function("%c: i1", body)).unwrap();
    let ops = module.root().children().flat_map(|function| function.children());
    assert_eq!(
        ops.map(|op| op.is_dead().unwrap()).collect::<Vec<_>>(),
        [false, true, true, false, true, false]
    );
}
