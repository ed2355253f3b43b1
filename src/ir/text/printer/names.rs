//! The names of aliases: a stem such as `map`, and after its first use a number.

use foldhash::HashMap;

/// A stem, by its number in [`Stems`].
#[derive(Clone, Copy)]
pub(super) struct Stem(u32);

const STANDARD: [&str; 7] = ["loc", "map", "set", "distinct", "tuple", "type", "attr"];

/// Every use repeats the name, and an opaque body can ask for one of any length.
const LONGEST_STEM: usize = 64;

impl Stem {
    pub(super) const LOC: Self = Self(0);
    pub(super) const MAP: Self = Self(1);
    pub(super) const SET: Self = Self(2);
    pub(super) const DISTINCT: Self = Self(3);
    pub(super) const TUPLE: Self = Self(4);
    pub(super) const TYPE: Self = Self(5);
    pub(super) const ATTR: Self = Self(6);
}

/// The stems of one file, beyond the standard ones.
#[derive(Default)]
pub(super) struct Stems(HashMap<String, Stem>);

impl Stems {
    /// The stem for `name`, which may be any text.
    pub(super) fn get(&mut self, name: &[u8]) -> Stem {
        let (name, next) =
            (sanitize(&name[..name.len().min(LONGEST_STEM)]), STANDARD.len() + self.0.len());
        match STANDARD.iter().position(|standard| *standard == name) {
            Some(number) => Stem(number as u32),
            None => *self.0.entry(name).or_insert(Stem(next as u32)),
        }
    }
}

/// A name that is valid after `#` or `!`. A dot would make it a dialect's attribute.
fn sanitize(name: &[u8]) -> String {
    let mut valid =
        String::from(if name.first().is_none_or(u8::is_ascii_digit) { "_" } else { "" });
    for &byte in name {
        match byte {
            b' ' => valid.push('_'),
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'$' | b'_' | b'-' => valid.push(byte.into()),
            _ => valid += &format!("{byte:X}"),
        }
    }
    valid
}

/// Spells `#map`, `#map1`, `#map2` and so on.
pub(super) struct Namer<'s> {
    stems: &'s Stems,
    /// By the number of the stem.
    uses: Vec<Uses<'s>>,
}

#[derive(Clone, Default)]
struct Uses<'s> {
    text: &'s str,
    /// Its place in alphabetical order.
    rank: u32,
    count: usize,
}

impl<'s> Namer<'s> {
    pub(super) fn new(stems: &'s Stems) -> Self {
        let chosen = stems.0.iter().map(|(text, stem)| (text.as_str(), stem.0));
        let mut all: Vec<_> = STANDARD.into_iter().zip(0..).chain(chosen).collect();
        all.sort_unstable();
        let mut uses = vec![Uses::default(); all.len()];
        for ((text, number), rank) in all.into_iter().zip(0..) {
            uses[number as usize] = Uses { text, rank, count: 0 };
        }
        Self { stems, uses }
    }

    /// A number that sorts stems alphabetically.
    pub(super) fn rank(&self, stem: Stem) -> u32 {
        self.uses[stem.0 as usize].rank
    }

    /// Appends the next name with this stem. It skips any that is itself a stem.
    pub(super) fn spell(&mut self, stem: Stem, out: &mut String) {
        let (start, Uses { text, count, .. }) = (out.len(), &mut self.uses[stem.0 as usize]);
        loop {
            let number = std::mem::replace(count, *count + 1);
            out.push_str(text);
            if number == 0 {
                return;
            }
            if text.ends_with(|last: char| last.is_ascii_digit()) {
                out.push('_');
                // `a1` and `a1_` would both go on to `a1_1`. The first gives way.
                if self.stems.0.contains_key(&out[start..]) {
                    out.push('0');
                }
            }
            out.push_str(itoa::Buffer::new().format(number));
            if !self.stems.0.contains_key(&out[start..]) {
                return;
            }
            out.truncate(start);
        }
    }
}
