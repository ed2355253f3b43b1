//! Builders and views.

use dialect_registry::dialects::arith::{self, AddIOp, CmpIOp, CmpIPredicate, ExtSIOp, Overflow};
use dialect_registry::dialects::cf::{CondBranchOp, SwitchOp};
use dialect_registry::dialects::func::{FuncOp, ReturnOp};
use dialect_registry::{Attribute, BlockPoint, InsertPoint, Module, Result, Type};

use crate::context;

#[test]
fn a_built_function_verifies_and_reads_back() -> Result<()> {
    let context = context();
    let (i32, i64) = (Type::i32(&context), Type::i64(&context));
    let mut module = Module::new(&context)?;
    let (top, location) = (module.root().body().unwrap().id(), module.root().location());
    let b = &mut module.builder(InsertPoint::End(top), location);
    let (_, entry) = FuncOp::create(b, "f", &[i32], &[i64])?;
    let (x, body) =
        (b.block(entry)?.argument(0).unwrap().id(), b.block(entry)?.region().unwrap().id());
    let middle = b.add_block(BlockPoint::End(body), &[], location)?;
    let exit = b.add_block(BlockPoint::End(body), &[i64], location)?;

    b.point = InsertPoint::End(entry);
    let one = arith::ConstantOp::build(b, Attribute::integer(i32, 1)?).value()?;
    let sum = AddIOp::build(b, x, one).set::<Overflow>("overflow_flags", Overflow::NSW).value()?;
    let less = CmpIOp::build(b, CmpIPredicate::Ult, sum, x).value()?;
    let error = ExtSIOp::build(b, sum).finish().unwrap_err();
    assert!(error.to_string().contains("give them with `results`"), "{error}");
    let wide = ExtSIOp::build(b, sum).results(&[i64]).value()?;
    let branch = CondBranchOp::build(b, less, &[], &[wide], middle, exit).finish()?;
    b.point = InsertPoint::End(middle);
    let error = SwitchOp::create(b, x, (middle, &[]), &[(1 << 32, middle, &[])]).unwrap_err();
    assert!(
        error.to_string().contains("case of 'cf.switch': 4294967296 does not fit in 'i32'"),
        "{error}"
    );
    let switch = SwitchOp::create(b, x, (middle, &[]), &[(3, middle, &[]), (4, exit, &[wide])])?;
    b.point = InsertPoint::End(exit);
    let result = b.block(exit)?.argument(0).unwrap().id();
    ReturnOp::build(b, &[result]).finish()?;

    module.verify().unwrap();
    let text = module.root().to_string();
    assert!(text.contains("%0 = arith.addi %arg0, %c1_i32 overflow<nsw> : i32"), "{text}");
    assert!(text.contains("cf.cond_br %1, ^bb1, ^bb2(%2 : i64)"), "{text}");
    let branch: CondBranchOp = module.op(branch)?.cast().unwrap();
    assert!(
        branch.true_dest_operands().is_empty() && branch.false_dest_operands().types().eq([i64])
    );
    assert_eq!((branch.condition().id(), branch.false_dest().id()), (less, exit));
    let switch: SwitchOp = module.op(switch)?.cast().unwrap();
    assert!(switch.cases().map(|case| case.as_i64()).eq([Some(3), Some(4)]));
    assert!(switch.operands_by_case().map(Iterator::count).eq([0, 1]));
    Ok(())
}
