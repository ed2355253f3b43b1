//! Extensions that are written in C.

use std::ffi::c_void;
use std::sync::Arc;

use super::member::{Members, Role};
use super::{Callback, Member, keeps_mistakes};
use crate::ffi::*;
use crate::{
    Diagnostic, Error, Extension, Kind, Model, OpHooks, Result, Stage, Traits, c_api, c_structs,
};

c_structs!(
    /// Collects what an extension asks for. It is good until the extension returns.
    pub struct DrStage {
        pub ptr: *mut c_void,
    }
);

/// Applies an extension, on any thread. If it fails, the load fails and none of its changes happen.
pub type DrExtensionCallback =
    Option<unsafe extern "C" fn(stage: DrStage, userData: *mut c_void) -> MlirLogicalResult>;

/// What a [`DrStage`] points at.
pub struct Requests {
    received: Vec<String>,
    members: Members,
    loads: Vec<String>,
}

keeps_mistakes!(DrStage, Requests, "stage", members.mistake);

pub(super) fn from_callback(
    name: &str,
    required: Vec<String>,
    apply: Callback<Present<DrExtensionCallback>>,
) -> Extension {
    Extension::by_name(format!("{}: {name}", apply.origin.key), required, move |stage| {
        let received = stage.namespaces().map(str::to_owned).collect();
        let mut requests = Requests {
            received,
            members: Members::new(Arc::clone(&apply.origin)),
            loads: Vec::new(),
        };
        // SAFETY: C code gave the function with its data.
        let outcome = apply.call(|apply, data| unsafe { apply((&mut requests).into_c(), data) });
        let mut members =
            requests.members.checked().map_err(|mistake| Error::new(mistake.message()))?;
        if !outcome.succeeded() {
            return Err(Error::new("its callback returned failure"));
        }
        requests.loads.iter().for_each(|namespace| stage.load(namespace.clone()));
        members.try_for_each(|member| member.attachments()?.stage(stage))
    })
}

/// What is attached to a member from outside its dialect.
pub(super) struct Attachments {
    kind: Kind,
    name: String,
    is_added: bool,
    models: Vec<Model>,
}

impl Member {
    pub(super) fn attachments(&self) -> Result<Attachments> {
        let (kind, name, is_added) = (self.kind, self.name.clone(), self.role == Role::Added);
        if self.format.is_some() {
            return Err(Error::new(format_args!(
                "{kind} '{name}' takes no format; only one that drBundleDefine or drBundleAddIRDL \
                 defines in the same bundle does"
            )));
        }
        let mut models = self.models.clone();
        if is_added && self.traits != Traits::NONE {
            models.push(Model::new::<dyn OpHooks>(self.traits));
        } else if self.changes_definition() {
            let message = format_args!(
                "{kind} '{name}' is defined elsewhere, so it takes no traits or dependencies"
            );
            return Err(Error::new(message));
        }
        Ok(Attachments { kind, name, is_added, models })
    }
}

impl Attachments {
    pub(super) fn stage(&self, stage: &mut Stage<'_>) -> Result<()> {
        let mut target = match (self.kind, self.is_added) {
            (Kind::Dialect, true) => {
                return Err(Error::new("an extension cannot define a dialect; use drBundleDefine"));
            }
            (Kind::Dialect, false) => stage.dialect(&self.name),
            (Kind::Operation, true) => stage.add_operation(self.name.clone()),
            (Kind::Operation, false) => stage.operation(&self.name),
            (Kind::Type, true) => stage.add_type(self.name.clone()),
            (Kind::Type, false) => stage.ty(&self.name),
            (Kind::Attribute, true) => stage.add_attribute(self.name.clone()),
            (Kind::Attribute, false) => stage.attribute(&self.name),
        };
        for model in &self.models {
            target.attach_model(model.clone());
        }
        Ok(())
    }
}

c_api!(
    /// How many dialects the extension has received.
    fn drStageGetNumDialects(stage: DrStage) -> isize {
        stage.get()?.received.len()
    }

    /// The namespace of one of the dialects that the extension has received.
    fn drStageGetNamespace(stage: DrStage, pos: isize) -> MlirStringRef {
        let received = &stage.get()?.received;
        nth(pos, received.len(), |index| received.get(index))?.as_str()
    }

    /// Adds an operation, type or attribute to a dialect received. It takes traits, callbacks and
    /// interfaces, but no constraints. The stage owns the result.
    fn drStageDefine(stage: DrStage, kind: DrKind, name: MlirStringRef) -> DrMember {
        stage.get()?.members.add(kind, name.text()?, Role::Added)
    }

    /// A dialect received, or something that it declares, to be given callbacks and interfaces. The
    /// stage owns the result.
    fn drStageFind(stage: DrStage, kind: DrKind, name: MlirStringRef) -> DrMember {
        stage.get()?.members.add(kind, name.text()?, Role::Found)
    }

    /// Has a registered dialect load along with the extension.
    fn drStageLoadDialect(stage: DrStage, name: MlirStringRef) {
        stage.get()?.loads.push(name.text()?.to_owned())
    }
);
