//! Inlining `func`. It needs the branch of `cf`, which `func` itself knows nothing of.

use super::Func;
use crate::interfaces::Inlining;
use crate::{Dialect, Extension, Op};

/// The [`Inlining`] that `func` promises. Inlining a function of several blocks loads `cf`, which
/// must then be registered.
pub fn func_inlining() -> Extension {
    Extension::by_name("func-inlining", [Func::NAMESPACE], |stage| {
        stage.dialect(Func::NAMESPACE).attach::<dyn Inlining>(FuncInlining);
        Ok(())
    })
}

struct FuncInlining;

impl Inlining for FuncInlining {
    fn allows_call<'c>(&self, call: Op<'_, 'c>, callee: Op<'_, 'c>) -> bool {
        [call, callee].iter().all(|op| op.property("no_inline").is_none())
    }

    fn branch(&self) -> Option<&str> {
        cfg!(feature = "cf").then_some("cf.br")
    }
}
