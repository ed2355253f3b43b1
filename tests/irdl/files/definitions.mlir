// Valid and invalid IRDL, read as ordinary IR.
irdl.dialect @d { irdl.type @"!a" irdl.attribute @"#b" irdl.operation @"1c" }
// -----
irdl.dialect @empty
// -----
irdl.dialect @d attributes {x.y = #irdl<variadicity optional>} {
  irdl.type @t attributes {note} {
    %0 = irdl.any {a}
    irdl.parameters(a: %0) {b}
  }
  irdl.operation @o {
    %0 = irdl.is 3 : i64 {a}
    %1 = irdl.base "!builtin.integer" {a}
    %2 = irdl.all_of(%0) {a}
    %3 = irdl.c_pred "isa<\"x\">($_self)"
    %4 = irdl.parametric @d::@t<> {a}
    %5 = irdl.region(%0, %1) with size 3 {a}
    irdl.operands(a: single %0, b: optional %1, c: variadic %2) {a}
    irdl.results()
    irdl.attributes {"a b" = %0, "c" = %3} {a}
  }
}
// -----
irdl.dialect @d { irdl.operation @o { %0 = irdl.any irdl.attributes } }
// -----
// expected-error @below {{invalid dialect name}}
irdl.dialect @""
// -----
// expected-error @below {{invalid dialect name}}
irdl.dialect @"a.b"
// -----
// expected-error @below {{name of dialect should not contain uppercase letters}}
irdl.dialect @Big
// -----
// expected-error @below {{name of operation is empty}}
irdl.dialect @d { irdl.operation @"" }
// -----
// expected-error @below {{must contain only lowercase letters, digits and underscores}}
irdl.dialect @d { irdl.operation @"a.b" }
// -----
// expected-error @below {{leading or double underscores}}
irdl.dialect @d { irdl.type @_a }
// -----
// expected-error @below {{leading or double underscores}}
irdl.dialect @d { irdl.attribute @a__b }
// -----
// expected-error @below {{must contain only}}
irdl.dialect @d { irdl.type @"#a" }
// -----
// expected-error @below {{expects parent op 'irdl.dialect'}}
irdl.type @t
// -----
// expected-error @below {{expects parent op to be one of}}
irdl.dialect @d { %0 = irdl.any }
// -----
// expected-error @below {{expects parent op to be one of}}
irdl.dialect @d { irdl.operation @o { %0 = irdl.any irdl.parameters() } }
// -----
// expected-error @below {{at least two operations of type irdl.parameters}}
irdl.dialect @d { irdl.type @t { irdl.parameters() irdl.parameters() } }
// -----
// expected-error @below {{at least two operations of type irdl.results}}
irdl.dialect @d { irdl.operation @o { %0 = irdl.any irdl.results() irdl.results() } }
// -----
// expected-error @below {{name of operand #1 is a duplicate of the name of operand #0}}
irdl.dialect @d { irdl.operation @o { %0 = irdl.any irdl.operands(a: %0, a: %0) } }
// -----
// expected-error @below {{name of result #0 should not contain uppercase letters}}
irdl.dialect @d { irdl.operation @o { %0 = irdl.any irdl.results(Big: %0) } }
// -----
// expected-error @below {{contains a value named 'a' for both its operands and results}}
irdl.dialect @d { irdl.operation @o { %0 = irdl.any irdl.operands(a: %0) irdl.results(a: %0) } }
// -----
// expected-error @below {{for both its regions and results}}
irdl.dialect @d { irdl.operation @o { %0 = irdl.any %1 = irdl.region irdl.regions(a: %1) irdl.results(a: %0) } }
// -----
// expected-error @below {{the number of blocks is expected to be >= 1 but got 0}}
irdl.dialect @d { irdl.operation @o { %0 = irdl.any %1 = irdl.region with size 0 } }
// -----
// expected-error @below {{either a name or a reference}}
irdl.dialect @d { irdl.operation @o { %0 = irdl.any %1 = irdl.base } }
// -----
// expected-error @below {{either a name or a reference}}
irdl.dialect @d { irdl.operation @o { %0 = irdl.any %1 = irdl.base @d::@o "!a.b" } }
// -----
// expected-error @below {{should start with '!' or '#'}}
irdl.dialect @d { irdl.operation @o { %0 = irdl.any %1 = irdl.base "builtin.integer" } }
// -----
// expected-error @below {{symbol '@o' not found}}
irdl.dialect @d { irdl.operation @o { %0 = irdl.any %1 = irdl.base @o } }
// -----
// expected-error @below {{does not refer to a type or attribute definition}}
irdl.dialect @d { irdl.operation @o { %0 = irdl.any %1 = irdl.base @d::@o } }
// -----
// expected-error @below {{symbol '@d::@t' not found}}
irdl.dialect @d { irdl.operation @o { %0 = irdl.any %1 = irdl.parametric @d::@t<%0> } }
// -----
// expected-error @below {{expected 1 or more operands, but found 0}}
irdl.dialect @d { irdl.operation @o { %0 = irdl.any %1 = irdl.any_of() } }
// -----
// expected-error @below {{expected attribute value}}
irdl.dialect @d { irdl.operation @o { %0 = irdl.any irdl.attributes {} } }
// -----
// expected-error @below {{the number of operands and their names must be the same}}
irdl.dialect @d { irdl.operation @o { %0 = irdl.any "irdl.operands"(%0) <{names = [], variadicity = #irdl<variadicity_array[single]>}> : (!irdl.attribute) -> () } }
// -----
// expected-error @below {{the number of results and their variadicities must be the same}}
irdl.dialect @d { irdl.operation @o { %0 = irdl.any "irdl.results"(%0) <{names = ["a"], variadicity = #irdl<variadicity_array[]>}> : (!irdl.attribute) -> () } }
// -----
// expected-error @below {{the number of attribute names and their constraints must be the same}}
irdl.dialect @d { irdl.operation @o { %0 = irdl.any "irdl.attributes"(%0) <{attributeValueNames = []}> : (!irdl.attribute) -> () } }
// -----
// expected-error @below {{IRDL handle to a region definition}}
irdl.dialect @d { irdl.operation @o { %0 = irdl.any "irdl.regions"(%0) <{names = ["a"]}> : (!irdl.attribute) -> () } }
