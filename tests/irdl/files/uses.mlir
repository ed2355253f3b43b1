// Valid and invalid uses of shapes.irdl.
"shapes.nothing"() {value = [!shapes.unit, !shapes.unit<>, !shapes.box<!shapes.box<"text">>, !shapes<twin<f64, f64>>]} : () -> ()
// -----
"shapes.nothing"() {value = [#shapes.flag, #shapes.size<3>, #shapes.size<3 : index> : f32, !shapes.box<affine_map<(d0) -> (d0)>>]} : () -> ()
// -----
// expected-error @below {{expected 0 type arguments, but had 1}}
"shapes.nothing"() {value = !shapes.unit<i1>} : () -> ()
// -----
// expected-error @below {{expected 1 type arguments, but had 0}}
"shapes.nothing"() {value = !shapes.box} : () -> ()
// -----
// expected-error @below {{expected 'f32' but got 'f64'}}
"shapes.nothing"() {value = !shapes.twin<f32, f64>} : () -> ()
// -----
// expected-error @below {{'f16' does not satisfy the constraint}}
"shapes.nothing"() {value = !shapes.twin<f16, f16>} : () -> ()
// -----
// expected-error @below {{expected base attribute 'builtin.integer' but got 'builtin.float'}}
"shapes.nothing"() {value = #shapes.size<1.0>} : () -> ()
// -----
// expected-error @below {{expected base attribute 'builtin.integer' but got 'builtin.type'}}
"shapes.nothing"() {value = #shapes.size<i32>} : () -> ()
// -----
// expected-error @below {{type}}
"shapes.nothing"() {value = !shapes.flag} : () -> ()
// -----
// expected-error @below {{attribute}}
"shapes.nothing"() {value = #shapes.unit} : () -> ()
// -----
// expected-error @below {{unregistered operation 'shapes.missing'}}
"shapes.missing"() : () -> ()
// -----
// expected-error @below {{extensible Dialects don't support properties}}
"shapes.nothing"() <{a = 1}> : () -> ()
// -----
// expected-error @below {{op expects exactly 0 results, but got 1}}
"shapes.nothing"() : () -> (i1)
// -----
%v:1 = "x.values"() : () -> (i1)
// expected-error @below {{op expects exactly 0 operands, but got 1}}
"shapes.nothing"(%v#0) : (i1) -> ()
// -----
// expected-error @below {{unexpected number of regions: expected 0 but got 1}}
"shapes.nothing"() ({}) : () -> ()
// -----
"shapes.is"() {seven = 7 : i8, extra} : () -> (i32)
// -----
// expected-error @below {{expected 'i32' but got 'i64'}}
"shapes.is"() {seven = 7 : i8} : () -> (i64)
// -----
// expected-error @below {{expected '7 : i8' but got '7 : i64'}}
"shapes.is"() {seven = 7} : () -> (i32)
// -----
// expected-error @below {{attribute "seven" is expected but not provided}}
"shapes.is"() : () -> (i64)
// -----
"shapes.any"() : () -> (f32, f32, index)
// -----
// expected-error @below {{expected 'f32' but got 'index'}}
"shapes.any"() : () -> (f32, index, index)
// -----
"shapes.base"() : () -> (ui3, !shapes.box<1>)
// -----
// expected-error @below {{expected base type 'builtin.integer' but got 'builtin.index'}}
"shapes.base"() : () -> (index, !shapes.box<1>)
// -----
// expected-error @below {{expected base type 'shapes.box' but got 'shapes.unit'}}
"shapes.base"() : () -> (i1, !shapes.unit)
// -----
"shapes.base_attributes"() {size = #shapes.size<1>} : () -> ()
// -----
// expected-error @below {{expected base attribute 'shapes.size' but got 'shapes.flag'}}
"shapes.base_attributes"() {size = #shapes.flag} : () -> ()
// -----
"shapes.type_attribute"() {of = i8} : () -> (i8)
// -----
// expected-error @below {{expected 'i8' but got 'i16'}}
"shapes.type_attribute"() {of = i8} : () -> (i16)
// -----
// expected-error @below {{expected type, got attribute '1 : i8}}
"shapes.type_attribute"() {of = 1 : i8} : () -> (i8)
// -----
%v:1 = "x.values"() : () -> (!shapes.box<f32>)
"shapes.unbox"(%v#0) : (!shapes.box<f32>) -> (f32)
// -----
%v:1 = "x.values"() : () -> (!shapes.box<f32>)
// expected-error @below {{expected 'f32' but got 'f64'}}
"shapes.unbox"(%v#0) : (!shapes.box<f32>) -> (f64)
// -----
%v:1 = "x.values"() : () -> (f32)
// expected-error @below {{expected base type 'shapes.box' but got 'f32'}}
"shapes.unbox"(%v#0) : (f32) -> (f32)
// -----
"shapes.sized"() {size = #shapes.size<4>} : () -> ()
// -----
// expected-error @below {{expected '4 : i64' but got '5 : i64'}}
"shapes.sized"() {size = #shapes.size<5>} : () -> ()
// -----
// expected-error @below {{expected base attribute}}
"shapes.sized"() {size = 4} : () -> ()
// -----
// expected-error @below {{'shapes.box' expects 1 parameters but got 2}}
"shapes.miscounted"() : () -> (!shapes.box<i1>)
// -----
"shapes.any_of"() : () -> ()
// -----
"shapes.any_of"() : () -> (i1, i1)
// -----
"shapes.any_of"() : () -> (!shapes.box<i8>)
// -----
// expected-error @below {{'i8' does not satisfy the constraint}}
"shapes.any_of"() : () -> (i8)
// -----
// expected-error @below {{does not satisfy the constraint}}
"shapes.any_of"() : () -> (!shapes.box<i1>)
// -----
// expected-error @below {{expected 'i1' but got '!shapes.box<i8>'}}
"shapes.any_of"() : () -> (i1, !shapes.box<i8>)
// -----
"shapes.all_of"() : () -> (i8)
// -----
// expected-error @below {{expected base type 'builtin.integer' but got 'builtin.f32'}}
"shapes.all_of"() : () -> (f32)
// -----
// expected-error @below {{'i16' does not satisfy the constraint}}
"shapes.all_of"() : () -> (i16)
// -----
"shapes.optional"() : () -> (i1, i1)
// -----
"shapes.optional"() : () -> (i1, i8, i1)
// -----
// expected-error @below {{op expects at least 2 results, but got 1}}
"shapes.optional"() : () -> (i1)
// -----
// expected-error @below {{op expects at most 3 results, but got 4}}
"shapes.optional"() : () -> (i1, i8, i8, i1)
// -----
// expected-error @below {{expected 'i1' but got 'i8'}}
"shapes.optional"() : () -> (i1, i8)
// -----
%v:1 = "x.values"() : () -> (i1)
"shapes.variadic"(%v#0) : (i1) -> ()
// -----
%v:3 = "x.values"() : () -> (f32, f32, i1)
"shapes.variadic"(%v#0, %v#1, %v#2) : (f32, f32, i1) -> ()
// -----
// expected-error @below {{op expects at least 1 operands, but got 0}}
"shapes.variadic"() : () -> ()
// -----
%v:3 = "x.values"() : () -> (i32, i64, i1)
// expected-error @below {{expected 'i32' but got 'i64'}}
"shapes.variadic"(%v#0, %v#1, %v#2) : (i32, i64, i1) -> ()
// -----
"shapes.result_groups"() {resultSegmentSizes = array<i32: 2, 1, 1>} : () -> (i1, i1, i8, i16)
// -----
"shapes.result_groups"() {resultSegmentSizes = array<i32: 0, 0, 1>} : () -> (i16)
// -----
// expected-error @below {{'resultSegmentSizes' attribute is expected but not provided}}
"shapes.result_groups"() : () -> (i16)
// -----
// expected-error @below {{is expected to be a dense i32 array}}
"shapes.result_groups"() {resultSegmentSizes = array<i64: 0, 0, 1>} : () -> (i16)
// -----
// expected-error @below {{must have 3 elements, but got 2}}
"shapes.result_groups"() {resultSegmentSizes = array<i32: 0, 1>} : () -> (i16)
// -----
// expected-error @below {{must have non-negative values}}
"shapes.result_groups"() {resultSegmentSizes = array<i32: -1, 1, 1>} : () -> (i16)
// -----
// expected-error @below {{element 1 in 'resultSegmentSizes' attribute must be equal to 0 or 1}}
"shapes.result_groups"() {resultSegmentSizes = array<i32: 0, 2, 1>} : () -> (i8, i8, i16)
// -----
// expected-error @below {{element 2 in 'resultSegmentSizes' attribute must be equal to 1}}
"shapes.result_groups"() {resultSegmentSizes = array<i32: 1, 0, 0>} : () -> (i1)
// -----
// expected-error @below {{must be equal to the number of results}}
"shapes.result_groups"() {resultSegmentSizes = array<i32: 1, 0, 1>} : () -> (i16)
// -----
// expected-error @below {{expected 'i8' but got 'i1'}}
"shapes.result_groups"() {resultSegmentSizes = array<i32: 0, 1, 1>} : () -> (i1, i16)
// -----
%v:3 = "x.values"() : () -> (i1, i8, i8)
"shapes.operand_groups"(%v#0, %v#1, %v#2) {operandSegmentSizes = array<i32: 1, 2>} : (i1, i8, i8) -> ()
// -----
%v:3 = "x.values"() : () -> (i1, i8, i8)
// expected-error @below {{expected 'i1' but got 'i8'}}
"shapes.operand_groups"(%v#0, %v#1, %v#2) {operandSegmentSizes = array<i32: 2, 1>} : (i1, i8, i8) -> ()
// -----
// expected-error @below {{'operandSegmentSizes' attribute is expected but not provided}}
"shapes.operand_groups"() : () -> ()
// -----
"shapes.any_region"() ({}) : () -> ()
// -----
"shapes.any_region"() ({ ^entry(%a: i1): "x.end"() : () -> () }) : () -> ()
// -----
// expected-error @below {{unexpected number of regions: expected 1 but got 0}}
"shapes.any_region"() : () -> ()
// -----
// expected-error @below {{block with no terminator}}
"shapes.any_region"() ({ "shapes.nothing"() : () -> () }) : () -> ()
// -----
"shapes.no_arguments"() ({}) : () -> ()
// -----
"shapes.no_arguments"() ({ "x.end"() : () -> () ^next: "x.end"() : () -> () }) : () -> ()
// -----
// expected-error @below {{expected region 0 to have 0 arguments but got 1}}
// expected-note @below {{see the operation}}
"shapes.no_arguments"() ({ ^entry(%a: i1): "x.end"() : () -> () }) : () -> ()
// -----
"shapes.loop"() ({ ^entry(%i: index, %x: f32): "x.end"() : () -> () }, { "x.end"() : () -> () ^next: "x.end"() : () -> () }) : () -> (f32)
// -----
// expected-error @below {{expected 'f32' but got 'f64'}}
// expected-note @below {{see the operation}}
"shapes.loop"() ({ ^entry(%i: index, %x: f64): "x.end"() : () -> () }, { "x.end"() : () -> () ^next: "x.end"() : () -> () }) : () -> (f32)
// -----
// expected-error @below {{expected region 0 to have 2 arguments but got 0}}
"shapes.loop"() ({ "x.end"() : () -> () }, { "x.end"() : () -> () ^next: "x.end"() : () -> () }) : () -> (f32)
// -----
// expected-error @below {{expected region 1 to have 2 block(s) but got 0}}
"shapes.loop"() ({ ^entry(%i: index, %x: f32): "x.end"() : () -> () }, {}) : () -> (f32)
