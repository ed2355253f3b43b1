//! One dialect, operation, type or attribute, as C code describes it.

use std::ffi::c_void;
use std::sync::Arc;

use super::{Callback, Origin, keeps_mistakes};
use crate::define::NamedTrait;
use crate::ffi::*;
use crate::irdl::{OperationSpec, ParametricSpec, VerifyOperation};
use crate::{
    Diagnostic, Fold, Kind, MaterializeConstant, Model, Traits, c_api, c_structs, plain_arguments,
};

c_structs!(
    /// A dialect, operation, type or attribute that is being described.
    pub struct DrMember {
        pub ptr: *mut c_void,
    }
);

/// What a member is.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum DrKind {
    DrKindDialect,
    DrKindOperation,
    DrKindType,
    DrKindAttribute,
}

/// A fact about an operation that the verifier and the passes use.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DrTrait {
    /// It has no side effects, so it may be erased if unused and merged with its equals.
    DrTraitPure,
    /// It ends a block.
    DrTraitTerminator,
    /// Its regions use no value from outside, so passes can run on it.
    DrTraitIsolated,
    /// Others refer to it by its `sym_name`.
    DrTraitSymbol,
    /// Its one block holds symbols.
    DrTraitSymbolTable,
    /// A region of it that has one block needs no terminator.
    DrTraitNoTerminator,
    /// Each of its regions has at most one block.
    DrTraitSingleBlock,
    /// In its regions a use may come before the definition.
    DrTraitGraphRegions,
    /// The order of its operands does not matter.
    DrTraitCommutative,
    /// It has no operands and one result, which its folder gives as a constant.
    DrTraitConstantLike,
}

// Each trait is at its own number in the table.
const _: () = assert!(DrTrait::DrTraitConstantLike as usize + 1 == NamedTrait::ALL.len());

plain_arguments!(DrKind, DrTrait);

/// How a member comes to be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// It is part of a dialect of the bundle, or is one.
    Defined,
    /// An extension adds it to a dialect.
    Added,
    /// It exists already.
    Found,
}

/// What a [`DrMember`] points at.
pub struct Member {
    pub(super) origin: Arc<Origin>,
    pub(super) kind: Kind,
    pub(super) name: String,
    pub(super) role: Role,
    pub(super) shape: Shape,
    pub(super) traits: Traits,
    pub(super) format: Option<String>,
    pub(super) models: Vec<Model>,
    mistake: Option<Diagnostic>,
}

/// What only the definition of a member can say.
pub(super) enum Shape {
    None,
    Dialect { dependencies: Vec<String> },
    Operation(OperationSpec),
    Parametric(ParametricSpec),
}

keeps_mistakes!(DrMember, Member, "member", mistake);

/// The members that a bundle or an extension has described.
pub(super) struct Members {
    pub(super) origin: Arc<Origin>,
    #[allow(clippy::vec_box, reason = "C code points at them while the list grows")]
    list: Vec<Box<Member>>,
    pub(super) mistake: Option<Diagnostic>,
}

impl Members {
    pub(super) fn new(origin: Arc<Origin>) -> Self {
        Members { origin, list: Vec::new(), mistake: None }
    }

    pub(super) fn add(&mut self, kind: DrKind, name: &str, role: Role) -> &mut Member {
        let kind = match kind {
            DrKind::DrKindDialect => Kind::Dialect,
            DrKind::DrKindOperation => Kind::Operation,
            DrKind::DrKindType => Kind::Type,
            DrKind::DrKindAttribute => Kind::Attribute,
        };
        let shape = match (kind, role) {
            (Kind::Dialect, _) => Shape::Dialect { dependencies: Vec::new() },
            (Kind::Operation, Role::Defined) => {
                Shape::Operation(OperationSpec::new(short_name(name)))
            }
            (_, Role::Defined) => Shape::Parametric(ParametricSpec::new(short_name(name))),
            _ => Shape::None,
        };
        let (origin, name, traits) = (Arc::clone(&self.origin), name.to_owned(), Traits::NONE);
        let member = Member {
            origin,
            kind,
            name,
            role,
            shape,
            traits,
            format: None,
            models: Vec::new(),
            mistake: None,
        };
        let index = self.list.len();
        self.list.push(Box::new(member));
        &mut self.list[index]
    }

    /// All of them, or the first mistake.
    pub(super) fn checked(&self) -> Result<impl Iterator<Item = &Member> + Clone, Diagnostic> {
        let mistake = self
            .mistake
            .as_ref()
            .or_else(|| self.list.iter().find_map(|member| member.mistake.as_ref()));
        mistake.map_or(Ok(self.list.iter().map(|member| &**member)), |mistake| Err(mistake.clone()))
    }
}

/// `add` for `toy.add`.
pub(super) fn short_name(name: &str) -> &str {
    name.split_once('.').map_or("", |(_, short)| short)
}

impl Member {
    pub(super) fn unfit(&self, wanted: &str) -> Failure {
        misuse(format_args!("{} '{}' is not {wanted}", self.kind, self.name.escape_debug()))
    }

    fn of_kind(&mut self, kind: Kind, wanted: &str) -> Outcome<&mut Self> {
        if self.kind == kind { Ok(self) } else { Err(self.unfit(wanted)) }
    }

    /// Attaches a callback, which the key of its bundle identifies.
    unsafe fn attach<I: crate::Interface + ?Sized, F>(
        &mut self,
        function: Option<F>,
        data: *mut c_void,
    ) -> Outcome
    where
        Callback<F>: crate::ModelOf<I>,
    {
        // SAFETY: the C API's contract.
        let callback = unsafe { Callback::new(&self.origin, function, data) }?;
        self.models.push(Model::keyed::<I>(self.origin.key.clone(), callback));
        Ok(())
    }

    /// Whether it says anything that cannot be attached from outside its dialect.
    pub(super) fn changes_definition(&self) -> bool {
        self.traits != Traits::NONE
            || matches!(&self.shape, Shape::Dialect { dependencies } if !dependencies.is_empty())
    }
}

c_api!(
    /// Has the dialect `name` load whenever this dialect, which the bundle defines, does.
    fn drMemberAddDependency(dialect: DrMember, name: MlirStringRef) {
        let member = dialect.get()?;
        let Shape::Dialect { dependencies } = &mut member.shape else {
            return Err(member.unfit("a dialect"));
        };
        dependencies.push(name.text()?.to_owned())
    }

    /// Gives a trait to an operation that the bundle defines or the extension adds.
    fn drMemberAddTrait(operation: DrMember, added: DrTrait) {
        let member = operation.get()?.of_kind(Kind::Operation, "an operation")?;
        let added = NamedTrait::ALL[added as usize];
        member.models.extend(added.model());
        member.traits |= added.traits()
    }

    /// Gives an operation that the bundle defines, in code or in IRDL, a custom form in MLIR's
    /// assembly format language. Its attributes become properties. The format may leave out the
    /// types that the constraints settle.
    fn drMemberSetFormat(operation: DrMember, format: MlirStringRef) {
        let member = operation.get()?.of_kind(Kind::Operation, "an operation")?;
        member.format = Some(format.text()?.to_owned())
    }

    /// Gives an operation rules of its own, checked once its constraints hold and its regions are
    /// valid.
    fn drMemberSetVerifier(operation: DrMember, verify: DrVerifyCallback, userData: *mut c_void) {
        operation
            .get()?
            .of_kind(Kind::Operation, "an operation")?
            .attach::<dyn VerifyOperation, _>(verify, userData)?
    }

    /// Gives an operation a folder. That of a dialect is asked about each of its operations that
    /// did not fold itself.
    fn drMemberSetFolder(member: DrMember, fold: DrFoldCallback, userData: *mut c_void) {
        match member.get()? {
            member if matches!(member.kind, Kind::Operation | Kind::Dialect) => {
                member.attach::<dyn Fold, _>(fold, userData)?
            }
            member => return Err(member.unfit("an operation or a dialect")),
        }
    }

    /// Lets a dialect build the constants to which its operations fold.
    fn drMemberSetMaterializer(
        dialect: DrMember,
        materialize: DrMaterializeCallback,
        userData: *mut c_void,
    ) {
        dialect
            .get()?
            .of_kind(Kind::Dialect, "a dialect")?
            .attach::<dyn MaterializeConstant, _>(materialize, userData)?
    }
);
