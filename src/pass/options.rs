//! The options of a pass. It lists them once, and that list serves to set, print and describe them.

use super::Pass;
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

type Visitor<'a> = dyn FnMut(&str, &str, &mut dyn OptionValue) + 'a;

impl PassOptions<'_> {
    /// Lists one option. What `value` holds when the pass is made is its default.
    pub fn add(
        &mut self,
        name: &str,
        description: &str,
        value: &mut impl OptionValue,
    ) -> &mut Self {
        (self.0)(name, description, value);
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
            value: value.to_text(),
        });
    }));
    all
}

/// Gives `None` if the pass has no such option.
pub(super) fn set(pass: &mut dyn Pass, wanted: &str, text: &str) -> Option<Result<()>> {
    let mut outcome = None;
    pass.options(&mut PassOptions(&mut |name, _, value| {
        if name == wanted {
            outcome = Some(value.set(text));
        }
    }));
    outcome
}
