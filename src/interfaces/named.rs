//! Interfaces that another language declares by name.

use crate::{Interface, Model};

impl Model {
    /// The model among `models` that was [named](Self::named) `name`, with the carrier `I`.
    ///
    /// ```
    /// use dialect_registry::{Model, interface};
    ///
    /// struct Foreign(u32);
    /// interface!(Foreign);
    ///
    /// let models = [Model::named::<Foreign, _>("Cost", "toy", Foreign(3))];
    /// assert_eq!(Model::find_named::<Foreign>(&models, "Cost").map(|model| model.0), Some(3));
    /// assert!(Model::find_named::<Foreign>(&models, "Size").is_none());
    /// ```
    pub fn find_named<'m, I: Interface + ?Sized>(models: &'m [Model], name: &str) -> Option<&'m I> {
        models.iter().filter(|model| model.interface_name() == name).find_map(Model::get::<I>)
    }
}
