use super::{becomes, stays};

fn keep(ty: &str) -> String {
    format!(r#""t.keep"(%m) : ({ty}) -> ()"#)
}

#[test]
fn constant_sizes_move_into_the_type_unless_they_are_negative() {
    for name in ["memref.alloc", "memref.alloca"] {
        let (ty, known) = ("memref<?x?x?xi8>", "memref<4x?x?xi8>");
        becomes(
            &format!("%m = {name}(%c4, %a, %minus) {{alignment = 8}} : {ty} {}", keep(ty)),
            &format!(
                "%k = {name}(%a, %minus) {{alignment = 8}} : {known}
                 %m = memref.cast %k : {known} to {ty} {}",
                keep(ty)
            ),
        );
    }
}

#[test]
fn a_buffer_that_is_never_read_goes_unless_it_escapes() {
    let written = "%m = memref.alloc() : memref<index>  memref.store %a, %m[] : memref<index>";
    becomes(&format!("{written} memref.dealloc %m : memref<index>"), "");
    stays(&format!("{written} %x = memref.load %m[] : memref<index> use(%x)"));
    stays(&format!(
        r#"{written} %box = "t.new"() : () -> memref<memref<index>>
           memref.store %m, %box[] : memref<memref<index>>"#
    ));
}

#[test]
fn an_unread_reallocation_still_frees_its_source() {
    let old = r#"%old = "t.new"() : () -> memref<2xi8>"#;
    becomes(
        &format!(
            "{old} %m = memref.realloc %old : memref<2xi8> to memref<4xi8>
             memref.dealloc %m : memref<4xi8>"
        ),
        &format!("{old} memref.dealloc %old : memref<2xi8>"),
    );
}

#[test]
fn accesses_skip_a_cast_from_a_ranked_type() {
    let accesses = |name, ty| {
        format!(
            "%x = memref.load {name}[%a] : {ty}  memref.store %x, {name}[%b] : {ty}
             %y = memref.atomic_rmw addi %x, {name}[%a] : (i8, {ty}) -> i8
             memref.prefetch {name}[%a], read, locality<1>, data : {ty}
             memref.dma_wait {name}[%a], %b : {ty}  memref.dealloc {name} : {ty}"
        )
    };
    let new = |ty| format!(r#"%m = "t.new"() : () -> {ty}"#);
    let through_cast = |ty| {
        let rest = accesses("%k", "memref<?xi8>");
        format!("{} %k = memref.cast %m : {ty} to memref<?xi8> {rest}", new(ty))
    };
    let ty = "memref<4xi8>";
    becomes(&through_cast(ty), &format!("{} {}", new(ty), accesses("%m", ty)));
    stays(&through_cast("memref<*xi8>"));
}

#[test]
fn copies_that_do_nothing_go_and_others_keep_matching_shapes() {
    let new = |size| format!(r#"%m, %n = "t.new"() : () -> (memref<{size}xi8>, memref<?xi8>)"#);
    becomes(&format!("{} memref.copy %n, %n : memref<?xi8> to memref<?xi8>", new(4)), &new(4));
    becomes(&format!("{} memref.copy %n, %m : memref<?xi8> to memref<0xi8>", new(0)), &new(0));
    stays(&format!(
        r#"{} %k = memref.cast %m : memref<4xi8> to memref<?xi8>
           %other = "t.new"() : () -> memref<5xi8>
           memref.copy %k, %other : memref<?xi8> to memref<5xi8>"#,
        new(4)
    ));
}

#[test]
fn a_scope_is_inlined_if_no_stack_buffer_lives_longer_for_it() {
    let stack = format!("%m = memref.alloca() : memref<i8> {}", keep("memref<i8>"));
    becomes(&format!("memref.alloca_scope {{ {stack} }}"), &stack);
    stays(&format!("memref.alloca_scope {{ {stack} }} use()"));
    stays("memref.alloca_scope { use() } use()");
    let assertion = r#"cf.assert %p, "holds""#;
    becomes(&format!("memref.alloca_scope {{ {assertion} }} use()"), &format!("{assertion} use()"));
}

#[test]
fn a_stack_buffer_is_hoisted_if_its_size_is_at_hand_and_no_threads_share_it() {
    let (stack, keep) = ("%m = memref.alloca(%a) : memref<?xi8>", keep("memref<?xi8>"));
    let scoped = |body: &str| format!("scf.if %p {{ memref.alloca_scope {{ {body} }} }}");
    becomes(&scoped(&format!("{stack} {keep}")), &format!("{stack} {}", scoped(&keep)));
    stays(&format!("{} use()", scoped(&format!("{stack} {keep}"))));
    stays(&scoped(&format!("%n = make() {} {keep}", stack.replace("%a", "%n"))));
    stays(&scoped(&format!("use() scf.forall (%i) in (4) {{ {stack} {keep} }}")));
}

#[test]
fn a_size_of_a_reshape_is_loaded_where_the_shape_is_read() {
    let new = r#"%m, %shape = "t.new"() : () -> (memref<*xi8>, memref<?xi32>)"#;
    let reshape = "%r = memref.reshape %m(%shape) : (memref<*xi8>, memref<?xi32>) -> memref<*xi8>";
    let dim = |index| format!("%d = memref.dim %r, {index} : memref<*xi8>  use(%d)");
    becomes(
        &format!("{new} {reshape} use() {}", dim("%a")),
        &format!(
            "{new} %x = memref.load %shape[%a] : memref<?xi32>
             %d = arith.index_cast %x : i32 to index  use() use(%d)"
        ),
    );
    stays(&format!("{new} {reshape} %late = make() {}", dim("%late")));
    stays(&format!("{new} {reshape} scf.if %p {{ {} }}", dim("%a")));
}
