//! The options of a pass. It lists them once, and that list serves to set, print and describe them.

use super::pipeline::ANY;
use super::{Pass, Pipeline};
use crate::{Error, Result};

/// A type that a pass option can have.
pub trait OptionValue {
    /// Sets it from `text`, which is empty if the option was named without a value.
    fn set(&mut self, text: &str) -> Result<()>;

    /// Text that [`set`](Self::set) turns back into this value.
    fn to_text(&self) -> String;
}

impl OptionValue for bool {
    fn set(&mut self, text: &str) -> Result<()> {
        *self = match text {
            "" | "1" | "true" | "True" | "TRUE" => true,
            "0" | "false" | "False" | "FALSE" => false,
            _ => return Err(Error::new("expected true or false")),
        };
        Ok(())
    }

    fn to_text(&self) -> String {
        self.to_string()
    }
}

macro_rules! options_by_from_str {
    ($($ty:ty)*) => {$(
        impl OptionValue for $ty {
            fn set(&mut self, text: &str) -> Result<()> {
                let expected = |cause| Error::new(format_args!("expected {} ({cause})", stringify!($ty)));
                *self = text.parse().map_err(expected)?;
                Ok(())
            }

            fn to_text(&self) -> String {
                self.to_string()
            }
        }
    )*};
}
options_by_from_str!(i32 i64 u32 u64 usize f64 String);

/// Items separated by commas.
impl<T: OptionValue + Default> OptionValue for Vec<T> {
    fn set(&mut self, text: &str) -> Result<()> {
        let item = |text| {
            let mut item = T::default();
            item.set(text).map(|()| item)
        };
        *self = if text.is_empty() {
            Vec::new()
        } else {
            text.split(',').map(item).collect::<Result<_>>()?
        };
        Ok(())
    }

    fn to_text(&self) -> String {
        self.iter().map(T::to_text).collect::<Vec<_>>().join(",")
    }
}

/// What [`Pass::options`] lists the options in.
pub struct PassOptions<'a>(&'a mut Visitor<'a>);

type Visitor<'a> = dyn FnMut(&str, &str, Setting<'_>) + 'a;

/// Where the value of an option is. Reading a pipeline takes a registry, which is why it is no
/// [`OptionValue`].
pub(super) enum Setting<'a> {
    Value(&'a mut dyn OptionValue),
    Pipeline(&'a mut Pipeline),
    Pipelines(&'a mut Vec<Pipeline>),
}

impl PassOptions<'_> {
    /// Lists one option. What `value` holds when the pass is made is its default.
    pub fn add(
        &mut self,
        name: &str,
        description: &str,
        value: &mut impl OptionValue,
    ) -> &mut Self {
        (self.0)(name, description, Setting::Value(value));
        self
    }

    /// Lists an option that is a list of passes, such as `canonicalize,cse`, for the pass to
    /// [run](super::PassRun::run_pipeline). What they declare is prepared along with the pass.
    pub fn add_pipeline(
        &mut self,
        name: &str,
        description: &str,
        value: &mut Pipeline,
    ) -> &mut Self {
        (self.0)(name, description, Setting::Pipeline(value));
        self
    }

    /// Like [`add_pipeline`](Self::add_pipeline), for a list of pipelines with their anchors, such
    /// as `func.func(cse),toy.func(sccp)`.
    pub fn add_pipelines(
        &mut self,
        name: &str,
        description: &str,
        value: &mut Vec<Pipeline>,
    ) -> &mut Self {
        (self.0)(name, description, Setting::Pipelines(value));
        self
    }
}

/// One option of a pass, as text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PassOption {
    /// Its name.
    pub name: String,
    /// What it does.
    pub description: String,
    /// Its value.
    pub value: String,
}

pub(super) fn list(pass: &mut dyn Pass) -> Vec<PassOption> {
    let mut all = Vec::new();
    pass.options(&mut PassOptions(&mut |name, description, value| {
        all.push(PassOption {
            name: name.to_owned(),
            description: description.to_owned(),
            value: match value {
                Setting::Value(value) => value.to_text(),
                Setting::Pipeline(pipeline) => pipeline.elements().to_string(),
                Setting::Pipelines(all) => {
                    all.iter().map(Pipeline::to_string).collect::<Vec<_>>().join(",")
                }
            },
        });
    }));
    all
}

/// The pipelines among the options of `pass`.
pub(super) fn pipelines(pass: &mut dyn Pass) -> Vec<Pipeline> {
    let mut all = Vec::new();
    pass.options(&mut PassOptions(&mut |_, _, value| match value {
        Setting::Value(_) => {}
        Setting::Pipeline(pipeline) => all.push(pipeline.clone()),
        Setting::Pipelines(pipelines) => all.extend_from_slice(pipelines),
    }));
    all
}

/// Gives `None` if the pass has no such option. `parse` adds the passes in `text` to a pipeline.
pub(super) fn set(
    pass: &mut dyn Pass,
    wanted: &str,
    text: &str,
    parse: impl Fn(Pipeline) -> Result<Pipeline>,
) -> Option<Result<()>> {
    let mut outcome = None;
    pass.options(&mut PassOptions(&mut |name, _, value| {
        if name == wanted {
            outcome = Some(match value {
                Setting::Value(value) => value.set(text),
                Setting::Pipeline(old) => parse(Pipeline::new(old.anchor())).map(|new| *old = new),
                Setting::Pipelines(old) => {
                    parse(Pipeline::new(ANY)).and_then(Pipeline::into_nested).map(|new| *old = new)
                }
            });
        }
    }));
    outcome
}
