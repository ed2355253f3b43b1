func.func @counted(%n: index, %a: i32, %b: i32, %x: f32) -> (f32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    "test.use"(%i) : (index) -> ()
  } {unroll = 2 : i64}
  scf.for unsigned %i = %a to %b step %a : i32 {
  }
  %r:2 = scf.for %i = %a to %b step %a iter_args(%s = %x, %t = %a) -> (f32, i32) : i32 {
    %sum = arith.addf %s, %x : f32
    scf.yield %sum, %i : f32, i32
  }
  return %r#0, %r#1 : f32, i32
}

// -----
func.func @conditional(%c: i1, %a: i32, %x: f32) -> (i32, f32) {
  scf.if %c {
    "test.then"() : () -> ()
  }
  scf.if %c {
    "test.then"() : () -> ()
  } else {
    "test.else"() : () -> ()
  } {likely}
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  %r:2 = scf.if %not -> (i32, f32) {
    scf.yield %a, %x : i32, f32
  } else {
    %b = arith.addi %a, %a : i32
    scf.yield {cold} %b, %x : i32, f32
  }
  return %r#0, %r#1 : i32, f32
}

// -----
func.func @general(%c: i1, %a: i32, %x: f32) -> f32 {
  %r = scf.while (%i = %a) : (i32) -> f32 {
    %more = arith.cmpi slt, %i, %a : i32
    scf.condition(%more) %x : f32
  } do {
  ^bb0(%y: f32):
    %next = arith.fptosi %y : f32 to i32
    scf.yield %next : i32
  } attributes {tag}
  %s = scf.while (%y = %r) : (f32) -> f32 {
    %twice = arith.addf %y, %y : f32
    scf.condition(%c) {tag} %twice : f32
  } do {
  ^bb0(%y: f32):
    scf.yield %y : f32
  }
  scf.while : () -> () {
    scf.condition(%c)
  } do {
    "test.body"() : () -> ()
    scf.yield
  }
  return %s : f32
}

// -----
func.func @once(%c: i1, %a: i32, %b: i32) -> i32 {
  %r = scf.execute_region -> i32 no_inline {
    cf.cond_br %c, ^left, ^right
  ^left:
    scf.yield %a : i32
  ^right:
    scf.yield %b : i32
  } {tag}
  scf.execute_region {
    scf.yield
  }
  return %r : i32
}

// -----
func.func @switch(%n: index, %a: i32, %b: i32) -> i32 {
  %r = scf.index_switch %n {tag} -> i32
  case 2 {
    scf.yield %a : i32
  }
  case -5 {
    scf.yield %b : i32
  }
  default {
    scf.yield %a : i32
  }
  scf.index_switch %n
  case 0 {
    "test.zero"() : () -> ()
    scf.yield
  }
  default {
  }
  scf.index_switch %n
  default {
    "test.any"() : () -> ()
  }
  return %r : i32
}

// -----
func.func @parallel(%n: index, %m: memref<?x?xf32>, %x: f32, %k: i64) -> (f32, i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    memref.store %x, %m[%i, %i] : memref<?x?xf32>
  } {tag}
  %r:2 = scf.parallel (%i, %j) = (%c0, %c0) to (%n, %n) step (%c1, %c1) init (%x, %k) -> (f32, i64) {
    %y = memref.load %m[%i, %j] : memref<?x?xf32>
    scf.reduce(%y, %k : f32, i64) {
    ^bb0(%p: f32, %q: f32):
      %sum = arith.addf %p, %q : f32
      scf.reduce.return %sum : f32
    }, {
    ^bb0(%p: i64, %q: i64):
      scf.reduce.return %q : i64
    } {tag}
  }
  return %r#0, %r#1 : f32, i64
}

// -----
func.func @everywhere(%n: index, %m: memref<?x?xf32>, %x: f32) {
  scf.forall (%i, %j) in (%n, 4) {
    memref.store %x, %m[%i, %j] : memref<?x?xf32>
  } {tag}
  scf.forall (%i, %j) = (1, %n) to (%n, 8) step (2, %n) {
    memref.store %x, %m[%i, %j] : memref<?x?xf32>
    scf.forall.in_parallel {
    }
  }
  scf.forall () in () {
    "test.once"() : () -> ()
  }
  return
}

// -----
func.func @shared(%t: tensor<4xf32>, %u: tensor<?xi8>) -> tensor<4xf32> {
  %r:2 = scf.forall (%i) in (4) shared_outs(%o = %t, %p = %u) -> (tensor<4xf32>, tensor<?xi8>) {
    "test.use"(%i, %o, %p) : (index, tensor<4xf32>, tensor<?xi8>) -> ()
    scf.forall.in_parallel {
    } {tag}
  }
  return %r#0 : tensor<4xf32>
}
