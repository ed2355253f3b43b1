//! Properties over seeded random modules.

use dialect_registry::{Attribute, Context, PrintOptions, parse_attribute, parse_module};
use fastrand::Rng;

use crate::{lenient, reprint_with};

const FLOATS: &[&str] =
    &["f16", "bf16", "tf32", "f32", "f64", "f80", "f128", "f8E5M2", "f8E4M3FN", "f4E2M1FN"];

struct Writer {
    rng: Rng,
    names: usize,
}

impl Writer {
    fn new(seed: u64) -> Self {
        Writer { rng: Rng::with_seed(seed), names: 0 }
    }

    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.rng.usize(..choices.len())].to_owned()
    }

    fn several(&mut self, mut one: impl FnMut(&mut Self) -> String) -> String {
        (0..self.rng.usize(..4)).map(|_| one(self)).collect::<Vec<_>>().join(", ")
    }

    fn string(&mut self) -> String {
        let bytes: String =
            (0..self.rng.usize(1..5)).map(|_| format!("\\{:02X}", self.rng.u8(..))).collect();
        format!("\"{bytes}\"")
    }

    fn ty(&mut self, depth: u32) -> String {
        match self.rng.u8(..if depth == 0 { 4 } else { 8 }) {
            0 => format!("{}{}", self.pick(&["i", "si", "ui"]), self.rng.u8(..)),
            1 => self.pick(FLOATS),
            2 => self.pick(&[
                "index",
                "!d.t",
                "!d<\"x\">",
                "vector<[2]x3xf16>",
                "memref<?xi8, strided<[2]>, 1>",
            ]),
            3 => format!("tensor<{}x?xcomplex<f32>>", self.rng.u8(..)),
            4 => format!("tuple<{}>", self.several(|w| w.ty(depth - 1))),
            5 => format!(
                "({}) -> ({})",
                self.several(|w| w.ty(depth - 1)),
                self.several(|w| w.ty(depth - 1))
            ),
            6 => format!("tensor<2xi1, {}>", self.attribute(depth - 1)),
            _ => format!("memref<4xf32, affine_map<(i)[n] -> ({})>>", self.affine(depth)),
        }
    }

    fn affine(&mut self, depth: u32) -> String {
        match self.rng.u8(..if depth == 0 { 1 } else { 3 }) {
            0 => self.pick(&["i", "n", "3", "-i"]),
            1 => format!("{} + {}", self.pick(&["i", "n"]), self.rng.i8(..)),
            _ => format!(
                "({}) {} n",
                self.affine(depth - 1),
                self.pick(&["mod", "floordiv", "ceildiv"])
            ),
        }
    }

    fn location(&mut self, depth: u32) -> String {
        match self.rng.u8(..if depth == 0 { 2 } else { 5 }) {
            0 => "unknown".to_owned(),
            1 => format!("{}:{}:{}", self.string(), self.rng.u32(..), self.rng.u8(..)),
            2 => format!("{}({})", self.string(), self.location(depth - 1)),
            3 => format!("callsite({} at {})", self.location(depth - 1), self.location(depth - 1)),
            _ => format!("fused[{}]", self.several(|w| w.location(depth - 1))),
        }
    }

    fn dense(&mut self) -> String {
        let (count, width) = (self.rng.choice([1, 2, 7, 120]).unwrap(), self.rng.u32(1..100));
        let (element, bits) =
            self.rng.choice([(format!("i{width}"), width), ("f32".to_owned(), 32)]).unwrap();
        let values: Vec<_> =
            (0..count).map(|_| format!("{:#X}", self.rng.u128(..) >> (128 - bits))).collect();
        format!("dense<[{}]> : tensor<{count}x{element}>", values.join(", "))
    }

    fn attribute(&mut self, depth: u32) -> String {
        match self.rng.u8(..if depth == 0 { 7 } else { 12 }) {
            0 => format!("{} : i{}", self.rng.i64(..), self.rng.u8(64..)),
            1 => format!("{:#X} : f64", self.rng.u64(..)),
            2 => format!("{:.3} : {}", self.rng.f64() * 8.0 - 4.0, self.pick(FLOATS)),
            3 => self.string(),
            4 => format!("@{}::@x", self.string()),
            5 => self.pick(&[
                "unit",
                "true",
                "array<i16: -1, 2>",
                "#d.a<[x]> : i8",
                "sparse<1, 2> : tensor<3xi8>",
            ]),
            6 => self.dense(),
            7 => self.ty(depth - 1),
            8 => format!("[{}]", self.several(|w| w.attribute(depth - 1))),
            9 => format!("{{{} = {}}}", self.string(), self.attribute(depth - 1)),
            10 => format!("loc({})", self.location(depth)),
            _ => format!("affine_set<(i)[n] : ({} >= 0)>", self.affine(depth)),
        }
    }

    fn value(&mut self) -> (String, String) {
        self.names += 1;
        (format!("%v{}", self.names), self.ty(2))
    }

    fn operation(
        &mut self,
        depth: u32,
        scope: &mut Vec<(String, String)>,
        successors: &str,
    ) -> String {
        let (operand, input) = self.rng.choice(&*scope).cloned().unwrap_or_default();
        let regions = if depth > 0 && self.rng.bool() {
            format!("({})", self.region(depth - 1, scope))
        } else {
            String::new()
        };
        let (result, ty) = self.value();
        let (property, attribute, location) =
            (self.attribute(2), self.attribute(3), self.location(2));
        let text = format!(
            "{result} = \"d.op\"({operand}){successors} <{{p = {property}}}> {regions} {{a = \
             {attribute}}} : ({input}) -> ({ty}) loc({location})\n"
        );
        scope.push((result, ty));
        text
    }

    fn region(&mut self, depth: u32, outer: &[(String, String)]) -> String {
        let blocks = self.rng.usize(..4);
        let mut text = String::from("{\n");
        for block in 0..blocks {
            let mut scope = [outer, &[self.value()]].concat();
            let (name, ty) = &scope[outer.len()];
            text += &format!("^b{block}({name}: {ty} loc({})):\n", self.location(1));
            text += &self.operation(depth, &mut scope, "");
            let successors = if blocks > 1 {
                format!("[^b{}]", self.rng.usize(1..blocks))
            } else {
                String::new()
            };
            text += &self.operation(depth, &mut scope, &successors);
        }
        text + "}"
    }

    fn module(&mut self) -> String {
        let mut scope = Vec::new();
        (0..3).map(|_| self.operation(2, &mut scope, "")).collect()
    }
}

#[test]
fn a_printed_attribute_parses_to_itself() {
    let context = lenient();
    for seed in 0..2000 {
        let attribute = parse_attribute(&context, &Writer::new(seed).attribute(4)).unwrap();
        assert_eq!(
            parse_attribute(&context, &attribute.to_string()).unwrap(),
            attribute,
            "seed {seed}"
        );
    }
}

#[test]
fn a_printed_module_parses_to_one_that_prints_the_same() {
    for seed in 0..150 {
        let options = PrintOptions {
            generic: seed % 2 == 0,
            debug_info: seed % 3 == 0,
            ..PrintOptions::default()
        };
        let printed = reprint_with(Writer::new(seed).module(), &options).unwrap();
        assert_eq!(reprint_with(&printed, &options).unwrap(), printed, "seed {seed}");
    }
}

#[test]
fn a_copy_in_another_context_is_what_parsing_there_gives() {
    let (first, second) = (lenient(), lenient());
    for seed in 0..1000 {
        let text = Writer::new(seed).attribute(4);
        let copy = parse_attribute(&first, &text).unwrap().copy_to(&second).unwrap();
        assert_eq!(copy, parse_attribute(&second, &text).unwrap(), "seed {seed}");
    }
    let options = PrintOptions { debug_info: true, ..PrintOptions::GENERIC };
    for seed in 0..100 {
        let module = parse_module(&first, &Writer::new(seed).module()).unwrap();
        let copy = module.root().copy_to(&second).unwrap();
        assert_eq!(copy.root().to_text(&options), module.root().to_text(&options), "seed {seed}");
    }
}

#[test]
fn a_damaged_module_is_refused_with_a_place_or_prints_readable_text() {
    let mut refused = 0;
    for seed in 0..1000 {
        let mut writer = Writer::new(seed);
        let mut text = writer.operation(1, &mut Vec::new(), "").into_bytes();
        let at = writer.rng.usize(..text.len());
        match seed % 3 {
            0 => text.truncate(at),
            1 => drop(text.remove(at)),
            _ => text[at] = *writer.rng.choice(b"<>[]{}()\"#!%^@-:,x0\xFF").unwrap(),
        }
        match reprint_with(&text, &PrintOptions::GENERIC) {
            Ok(printed) => drop(reprint_with(printed, &PrintOptions::GENERIC).unwrap()),
            Err(error) => refused += usize::from(error.position().is_some()),
        }
    }
    assert!(refused > 700, "{refused}");
}

#[test]
fn strings_of_any_mix_of_text_and_binary_data_read_back() {
    let (context, mut random) = (Context::new(), Rng::with_seed(0));
    for _ in 0..500 {
        let share = [0.0, 0.03, 0.5, 1.0][random.usize(..4)];
        let bytes: Vec<u8> =
            (0..random.usize(..200))
                .map(|_| {
                    if random.f32() < share {
                        random.u8(..)
                    } else {
                        b"a0F\\\" "[random.usize(..6)]
                    }
                })
                .collect();
        let string = Attribute::string(&context, &bytes);
        assert_eq!(parse_attribute(&context, &string.to_string()).unwrap(), string);
    }
}

/// Keeps what is written, and the size of the largest piece.
#[derive(Default)]
struct Pieces(Vec<u8>, usize);

impl std::io::Write for Pieces {
    fn write(&mut self, piece: &[u8]) -> std::io::Result<usize> {
        self.1 = self.1.max(piece.len());
        self.0.write(piece)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[test]
fn huge_constants_are_written_whole_in_small_pieces() {
    let list = |item: fn(usize) -> String| (0..50_000).map(item).collect::<Vec<_>>().join(", ");
    for constant in [
        format!(r#""{}""#, list(|index| format!(r"\FF{index}"))),
        format!("dense<[{}]> : tensor<50000x!d.word>", list(|index| format!(r#""\00{index}""#))),
        format!(r#"dense<"0x{}"> : tensor<400000xi8>"#, "0A1B".repeat(200_000)),
        format!("#d.list<{}>", list(|index| index.to_string())),
        format!("array<i32: {}>", list(|index| index.to_string())),
    ] {
        let (context, mut pieces) = (lenient(), Pieces::default());
        let module = dialect_registry::parse_module(&context, &crate::holding(&constant)).unwrap();
        module.root().write_to(&mut pieces, &PrintOptions::default()).unwrap();
        assert!(String::from_utf8(pieces.0).unwrap().contains(&constant));
        assert!(pieces.1 < 150_000, "{} bytes at once", pieces.1);
    }
}
