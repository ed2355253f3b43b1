//! Small random functions. Each family draws on few operations, so that they often meet.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Family {
    Arithmetic,
    Logic,
    Casts,
    /// Comparisons of a float constant with a converted integer.
    Converted,
}

const WIDTHS: [u32; 5] = [1, 3, 4, 6, 40];

pub(super) struct Generator {
    family: Family,
    random: fastrand::Rng,
    lines: Vec<String>,
    /// The integers so far, with their widths.
    values: Vec<(String, u32)>,
}

impl Generator {
    pub(super) fn function(family: Family, seed: u64) -> String {
        let named = |width| ["a", "b"].map(|name| (format!("%{name}{width}"), width));
        let values: Vec<_> = WIDTHS.into_iter().flat_map(named).collect();
        let arguments: Vec<_> =
            values.iter().map(|(it, width)| format!("{it}: i{width}")).collect();
        let random = fastrand::Rng::with_seed(seed);
        let mut generator = Generator { family, random, lines: Vec::new(), values };
        let (width, depth) = (generator.pick(&[1, 3, 4, 4]), generator.pick(&[2, 2, 3]));
        let (result, width) = match family {
            Family::Converted => (generator.float_comparison(), 1),
            _ => (generator.operation(width, depth), width),
        };
        let (arguments, body) = (arguments.join(", "), generator.lines.join("\n"));
        format!("func.func @f({arguments}) -> i{width} {{\n{body}\nreturn {result} : i{width}\n}}")
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        self.pick(&words.split(' ').collect::<Vec<_>>())
    }

    fn emit(&mut self, op: String) -> String {
        let name = format!("%v{}", self.lines.len());
        self.lines.push(format!("{name} = arith.{op}"));
        name
    }

    fn flags(&mut self) -> &'static str {
        self.pick(&[
            "",
            "overflow<nsw>",
            "overflow<nuw>",
            "overflow<nsw, nuw>",
            "overflow<nsw, nuw>",
        ])
    }

    fn constant(&mut self, width: u32) -> String {
        let (half, any) = (1 << (width - 1), self.random.i64(..));
        let value = self.pick(&[0, 1, -1, -1, half, half - 1, any, any, any]) & (2 * half - 1);
        self.emit(format!("constant {value} : i{width}"))
    }

    fn operand(&mut self, width: u32, depth: u32) -> String {
        match self.random.u8(..10) {
            0..3 => self.constant(width),
            3..8 if depth > 0 => {
                let value = self.operation(width, depth);
                self.values.push((value.clone(), width));
                value
            }
            _ => {
                let known: Vec<_> = self.values.iter().filter(|it| it.1 == width).collect();
                known[self.random.usize(..known.len())].0.clone()
            }
        }
    }

    fn operation(&mut self, width: u32, depth: u32) -> String {
        let name = self.word(match self.family {
            Family::Arithmetic => "addi addi addi subi subi subi muli muli divui divsi extended",
            Family::Logic => "andi ori xori xori select select cmpi cmpi maxsi minsi",
            _ => "resize resize resize resize resize index top andi ori xori cmpi",
        });
        let (other, depth) = (self.pick(&WIDTHS), depth - 1);
        match name {
            "resize" if other != width => {
                let x = self.operand(other, depth);
                let (name, flags) = if other < width {
                    (self.word("extsi extui"), "")
                } else {
                    ("trunci", self.flags())
                };
                self.emit(format!("{name} {x} {flags} : i{other} to i{width}"))
            }
            "index" => self.through_index(other, width, depth),
            "top" if other > width => {
                let (x, flags) = (self.operand(other, depth), self.flags());
                let amount = self.emit(format!("constant {} : i{other}", other - width));
                let shifted = self.emit(format!("shrsi {x}, {amount} : i{other}"));
                self.emit(format!("trunci {shifted} {flags} : i{other} to i{width}"))
            }
            "cmpi" if width == 1 => {
                let [a, b] = [(); 2].map(|()| self.operand(other, depth));
                let predicate = self.word("eq eq ne ne slt sle sgt sge ult ule ugt uge");
                self.emit(format!("cmpi {predicate}, {a}, {b} : i{other}"))
            }
            "select" | "cmpi" | "resize" | "top" => {
                let [condition, a, b] = [1, width, width].map(|it| self.operand(it, depth));
                self.emit(format!("select {condition}, {a}, {b} : i{width}"))
            }
            "extended" => {
                let [a, b] = [(); 2].map(|()| self.operand(width, depth));
                let (name, results) = (self.word("mulsi mului"), format!("%v{}", self.lines.len()));
                self.lines.push(format!("{results}:2 = arith.{name}_extended {a}, {b} : i{width}"));
                format!("{results}#{}", self.random.u8(..2))
            }
            _ => {
                let [a, b] = [(); 2].map(|()| self.operand(width, depth));
                let flags =
                    if matches!(name, "addi" | "subi" | "muli") { self.flags() } else { "" };
                self.emit(format!("{name} {a}, {b} {flags} : i{width}"))
            }
        }
    }

    fn through_index(&mut self, from: u32, to: u32, depth: u32) -> String {
        // Constants are folded for an `index` of 64 bits, so the wide ones stay away from it.
        let (from, x) = match from {
            ..=32 if to <= 32 => (from, self.operand(from, depth)),
            _ => (40, "%a40".to_owned()),
        };
        let [first, second] = [(); 2].map(|()| self.word("index_cast index_castui"));
        let index = self.emit(format!("{first} {x} : i{from} to index"));
        self.emit(format!("{second} {index} : index to i{to}"))
    }

    fn float_comparison(&mut self) -> String {
        let (width, name) = (self.pick(&WIDTHS), self.word("sitofp uitofp"));
        let x = match self.random.bool() {
            true => self.emit(format!("{name} %a{width} : i{width} to f32")),
            false => {
                let wide = self.emit(format!("{name} %a{width} : i{width} to f64"));
                self.emit(format!("truncf {wide} : f64 to f32"))
            }
        };
        let limit = self.pick(&[0.0, 0.5, 1.0, -0.5, -1.0]) * 2f32.powi(width as i32);
        let near = limit + self.random.i8(-4..=4) as f32 / 2.0;
        let bound = self.pick(&[near, near, near, near, near, -0.0, f32::INFINITY, f32::MIN]);
        let bound = self.emit(format!("constant {:#x} : f32", bound.to_bits()));
        let predicate = self.word("oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno");
        self.emit(format!("cmpf {predicate}, {x}, {bound} : f32"))
    }
}
