//! A model of any interface, in four words.
//!
//! The reference to the interface is stored with its type erased and is checked against the
//! interface's `TypeId` on the way out. Compared with `Arc<dyn Any>`, that saves an allocation for
//! each attachment of a model without data, and a virtual call for each query.

use std::any::{Any, TypeId, type_name};
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Contributable, Interface, InterfaceInfo, Key, ModelOf};
use crate::core::sync::{hash_number, hash_text, hash_type};

/// An implementation of an interface, ready to attach.
///
/// Attaching the same model to a target twice is a no-op; attaching two different ones is an
/// error. Models without data are the same when their types are. Models with data are the same
/// when one is a clone of the other, or when they have the same [key](Model::keyed).
///
/// ```
/// use dialect_registry::{Model, interface};
///
/// struct Latency(u32);
/// interface!(Latency);
///
/// let model = Model::new::<Latency>(Latency(3));
/// assert_eq!(model.get::<Latency>().map(|latency| latency.0), Some(3));
/// assert_eq!(model, model.clone());
/// assert_ne!(model, Model::new::<Latency>(Latency(3)));
/// ```
#[derive(Clone)]
pub struct Model {
    class: &'static Class,
    /// The bytes of a `&I`, thin or wide, that points into `data` or at something `'static`.
    reference: [*const (); 2],
    data: Option<Arc<Data>>,
}

// SAFETY: `reference` stands for a `&I`, and `Interface` and `Deferred` require `I: Sync`.
unsafe impl Send for Model {}
// SAFETY: as for `Send`.
unsafe impl Sync for Model {}

/// What all models of one type have in common.
struct Class {
    /// What `reference` points to: the interface, or a [`Deferred`] of it. A promise has no
    /// reference, and [`Promise`] here.
    serves: TypeId,
    interface: InterfaceInfo,
    /// Identifies the interface and the model's type together.
    id: TypeId,
    name: fn() -> &'static str,
    has_data: bool,
}

/// The type of the model that stands for a promise.
enum Promise {}

struct Data {
    key: Key,
    value: Box<dyn Any + Send + Sync>,
}

/// Makes an implementation of `I` when it is first asked for. It gives the same one every time.
pub(crate) trait Deferred<I: ?Sized>: Send + Sync {
    fn get(&self) -> &I;
}

/// Many [`Deferred`] models in one allocation, which each of them keeps alive.
#[cfg_attr(not(feature = "tablegen"), allow(dead_code, reason = "only that feature defers"))]
pub(crate) struct Shelf<D>(Arc<Data>, PhantomData<D>);

#[cfg_attr(not(feature = "tablegen"), allow(dead_code, reason = "only that feature defers"))]
impl<D: Send + Sync + 'static> Shelf<D> {
    pub(crate) fn new(items: impl Iterator<Item = D>) -> Self {
        let value = Box::new(items.collect::<Vec<D>>());
        Shelf(Arc::new(Data { key: Key::for_value::<D>(), value }), PhantomData)
    }

    /// The item at `index`, as a model of `I`.
    pub(crate) fn model<I: Interface + ?Sized>(&self, index: usize) -> Model
    where
        D: Deferred<I>,
    {
        let class = const {
            &Class { serves: TypeId::of::<dyn Deferred<I>>(), ..Class::describe::<I, D>() }
        };
        let items = self.0.value.downcast_ref::<Vec<D>>().expect("`new` boxed them");
        let reference = erase::<dyn Deferred<I>>(&items[index]);
        Model { class, reference, data: Some(Arc::clone(&self.0)) }
    }
}

impl Class {
    fn of<I: Interface + ?Sized, M: 'static>() -> &'static Self {
        const { &Self::describe::<I, M>() }
    }

    const fn describe<I: Interface + ?Sized, M: 'static>() -> Self {
        Self {
            serves: TypeId::of::<I>(),
            interface: InterfaceInfo::describe::<I>(),
            id: TypeId::of::<(PhantomData<I>, M)>(),
            name: type_name::<M>,
            has_data: size_of::<M>() != 0,
        }
    }
}

impl Model {
    /// Wraps `model` as an implementation of `I`.
    #[inline]
    pub fn new<I: Interface + ?Sized>(model: impl ModelOf<I>) -> Self {
        Self::unkeyed::<I, _>(model)
    }

    /// Wraps `model` so that it counts as the same as any other of its type with this key.
    pub fn keyed<I: Interface + ?Sized>(key: impl Into<Key>, model: impl ModelOf<I>) -> Self {
        Self::owning::<I, _>(key.into(), model)
    }

    /// Like [`keyed`](Self::keyed), for an interface that another language declares by `name` at
    /// run time. `I` is only the carrier: a target has one model for each name, found in its
    /// [models](crate::Name::models) by [`interface_name`](Self::interface_name). Like an interface
    /// of Rust's, each distinct name lasts as long as the process.
    pub fn named<I: Interface + ?Sized, M: ModelOf<I>>(
        name: &str,
        key: impl Into<Key>,
        model: M,
    ) -> Self {
        type Classes = Mutex<BTreeMap<(TypeId, String), &'static Class>>;
        // Several, so that extensions of different dialects seldom meet here.
        static CLASSES: [Classes; 64] = [const { Mutex::new(BTreeMap::new()) }; 64];
        let model = Self::owning::<I, M>(key.into(), model);
        let classes = &CLASSES[hash_text(name) as usize % CLASSES.len()];
        let mut classes = classes.lock().unwrap_or_else(PoisonError::into_inner);
        let class = *classes.entry((model.class.id, name.to_owned())).or_insert_with(|| {
            let interface = InterfaceInfo {
                name: String::from(name).leak(),
                is_named: true,
                ..model.class.interface
            };
            Box::leak(Box::new(Class { interface, ..*model.class }))
        });
        Self { class, ..model }
    }

    /// Wraps `model` as one of several that a target may have for `I`. See
    /// [`Target::contribute`](super::Target::contribute).
    pub fn contribution<I: Contributable + ?Sized>(name: &str, model: impl ModelOf<I>) -> Self {
        fn wrap<I: Interface + ?Sized, M: ModelOf<I>>(name: &str, model: M) -> Model {
            // Models are listed by this name, so it puts them after the one that is attached.
            Model::named::<I, M>(&[I::NAME, ": ", name].concat(), Key::for_value::<M>(), model)
        }
        const { assert!(I::OWNER.is_none(), "an interface with an owner takes no contributions") };
        wrap::<I, _>(name, model)
    }

    /// Refers to a model that lives for ever, and allocates nothing. Its address identifies it.
    #[inline]
    pub fn from_static<I: Interface>(model: &'static I) -> Self {
        Self { class: Class::of::<I, I>(), reference: erase(model), data: None }
    }

    /// Like [`from_static`](Self::from_static), for an interface that is a trait.
    #[inline]
    pub fn borrowing<I: Interface + ?Sized>(model: &'static impl ModelOf<I>) -> Self {
        Self::referring::<I, _>(model)
    }

    /// Stands for a model of `I` that is yet to come. It serves as no interface.
    pub(super) fn promise<I: Interface + ?Sized>() -> Self {
        let class =
            const { &Class { serves: TypeId::of::<Promise>(), ..Class::describe::<I, Promise>() } };
        Self { class, reference: [std::ptr::null(); 2], data: None }
    }

    #[inline]
    pub(crate) fn is_promise(&self) -> bool {
        self.class.serves == TypeId::of::<Promise>()
    }

    #[inline]
    fn referring<I: Interface + ?Sized, M: ModelOf<I>>(model: &'static M) -> Self {
        Self { class: Class::of::<I, M>(), reference: erase::<I>(model.view()), data: None }
    }

    #[inline]
    fn unkeyed<I: Interface + ?Sized, M: ModelOf<I>>(model: M) -> Self {
        if size_of::<M>() != 0 {
            return Self::owning::<I, M>(Key::for_value::<M>(), model);
        }
        // Boxing a value without data allocates nothing.
        Self::referring::<I, M>(Box::leak(Box::new(model)))
    }

    fn owning<I: Interface + ?Sized, M: ModelOf<I>>(key: Key, model: M) -> Self {
        let data = Arc::new(Data { key, value: Box::new(model) });
        let model = data.value.downcast_ref::<M>().expect("the value was just boxed");
        Self { class: Class::of::<I, M>(), reference: erase::<I>(model.view()), data: Some(data) }
    }

    /// The implementation, if this is a model of `I`.
    #[inline]
    pub fn get<I: Interface + ?Sized>(&self) -> Option<&I> {
        self.referent::<I>().or_else(|| Some(self.referent::<dyn Deferred<I>>()?.get()))
    }

    /// What it refers to, if that is a `T`. Unlike [`get`](Self::get), it makes nothing.
    #[inline]
    pub(super) fn referent<T: ?Sized + 'static>(&self) -> Option<&T> {
        // SAFETY: every constructor erases a reference to the type that `class` serves, and its
        // target is `'static` or lives in `self.data`, which never moves it.
        (self.class.serves == TypeId::of::<T>())
            .then(|| unsafe { self.reference.as_ptr().cast::<&T>().read() })
    }

    /// The [name](Interface::NAME) of the interface that this implements.
    pub fn interface_name(&self) -> &'static str {
        self.class.interface.name
    }

    #[inline]
    pub(crate) fn interface(&self) -> &'static InterfaceInfo {
        &self.class.interface
    }

    /// Whether the two cannot be on one target.
    #[inline]
    pub(crate) fn conflicts_with(&self, other: &Self) -> bool {
        self.interface().is(other.interface())
            && self != other
            && !self.is_promise()
            && !other.is_promise()
    }

    /// A key that equal models share, and no others.
    pub(super) fn key(&self) -> Key {
        let value = match &self.data {
            _ if !self.class.has_data => 0,
            Some(data) => data.key.hash_value(),
            None => hash_number(self.reference[0].addr() as u64),
        };
        let hash = hash_type(self.class.id) ^ hash_text(self.interface_name()) ^ value;
        Key::structural(format!("{self:?}"), hash, self.clone())
    }
}

#[inline]
fn erase<I: ?Sized>(reference: &I) -> [*const (); 2] {
    const { assert!(size_of::<&I>() <= size_of::<[*const (); 2]>()) };
    let mut words = [std::ptr::null::<()>(); 2];
    // SAFETY: `words` is large enough, as just asserted, and aligned like any reference.
    unsafe { words.as_mut_ptr().cast::<&I>().write(reference) };
    words
}

impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        self.class.id == other.class.id
            && self.interface().is(other.interface())
            && (!self.class.has_data
                || match (&self.data, &other.data) {
                    (Some(ours), Some(theirs)) if !Arc::ptr_eq(ours, theirs) => {
                        ours.key == theirs.key
                    }
                    (Some(_), Some(_)) | (None, None) => self.reference[0] == other.reference[0],
                    _ => false,
                })
    }
}

impl Eq for Model {}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str((self.class.name)())?;
        match &self.data {
            Some(data) if !data.key.is_instance() => write!(f, " ({})", data.key),
            _ => Ok(()),
        }
    }
}
