use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::thread;

use dialect_registry::ir::{Blob, Resource};
use dialect_registry::*;

use crate::assert_refused;

thread_local! {
    /// Calls to allocate on this thread, and the bytes that it has allocated and not freed.
    static HEAP: Cell<(usize, isize)> = const { Cell::new((0, 0)) };
}

struct Counting;

// SAFETY: it forwards to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HEAP.set((HEAP.get().0 + 1, HEAP.get().1 + layout.size() as isize));
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HEAP.set((HEAP.get().0, HEAP.get().1 - layout.size() as isize));
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

pub(crate) fn allocations_of(work: impl FnOnce()) -> usize {
    let before = HEAP.get().0;
    work();
    HEAP.get().0 - before
}

fn job(base: &Context, number: i64) {
    let context = base.fork();
    let ty = Type::tensor(&[number], Type::f32(&context)).unwrap();
    let resource = Resource::new(&context, "weights");
    resource.set_blob(Blob { alignment: 4, bytes: vec![0; 1000] }).unwrap();
    let parameters = [
        Attribute::string(&context, format!("job {number}")),
        Attribute::dense_resource(ty, resource).unwrap(),
    ];
    let made = Type::dialect(context.type_name("toy.box"), &parameters).unwrap();
    assert_eq!(made.context().id(), context.id());
}

#[test]
fn ten_thousand_forked_jobs_run_in_flat_memory() {
    let registry = DialectRegistry::new();
    registry
        .insert_dynamic("toy", |toy| {
            toy.ty("toy.box");
            Ok(())
        })
        .unwrap();
    let base = Context::with_registry(&registry).unwrap();
    base.load_by_name("toy").unwrap();
    thread::scope(|scope| {
        for worker in 0..4 {
            let base = &base;
            scope.spawn(move || {
                job(base, 0);
                let before = HEAP.get().1;
                (0..2500).for_each(|number| job(base, 4 * number + worker));
                assert_eq!(HEAP.get().1, before, "bytes held by this thread");
            });
        }
    });
}

#[test]
fn a_fork_cannot_use_the_handles_of_its_parent_or_of_a_dropped_fork() {
    let base = Context::new();
    let stale = OwnedAttribute::from(Attribute::string(&base.fork(), "gone"));
    let kept = OwnedType::from(Type::i32(&base));
    let fork = base.fork();
    assert_refused(stale.get(&fork), "belongs to another context");
    assert_refused(kept.get(&fork), "belongs to another context");
    assert_refused(Type::tuple(&fork, &[Type::i32(&base)]), "belongs to another context");
    assert_eq!(kept.get(&base), Ok(Type::i32(&base)));
}
