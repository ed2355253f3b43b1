//! Seeded random types, attributes and locations, printed by `dialect-opt` and by `mlir-opt-22`.

use std::process::Command;

use dialect_registry::{FloatFormat, FloatValue};
use fastrand::Rng;

struct Writer(Rng);

impl Writer {
    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.0.usize(..choices.len())].to_owned()
    }

    fn list(&mut self, count: usize, mut item: impl FnMut(&mut Self) -> String) -> String {
        (0..count).map(|_| item(self)).collect::<Vec<_>>().join(", ")
    }

    fn few(&mut self, item: impl FnMut(&mut Self) -> String) -> String {
        let count = self.0.usize(..4);
        self.list(count, item)
    }

    fn affine(&mut self, depth: u32, inputs: &[&str]) -> String {
        const SYMBOLS: &[&str] = &["s0", "s1", "2", "4", "8"];
        let Some(depth) = depth.checked_sub(1) else { return self.pick(inputs) };
        let left = self.affine(depth, inputs);
        let right_depth = self.0.u32(..=depth);
        match self.0.u32(..12) {
            0 => self.0.i64(-3..9).to_string(),
            1 => format!("-({left})"),
            2..6 => format!(
                "{left} {} ({})",
                self.pick(&["+", "+", "-"]),
                self.affine(right_depth, inputs)
            ),
            6 => format!("{left} - (({left}) floordiv {0}) * {0}", self.pick(SYMBOLS)),
            7 => format!("({}) * ({left})", self.affine(right_depth, SYMBOLS)),
            _ => {
                let operator = self.pick(&["*", "*", "mod", "floordiv", "ceildiv"]);
                format!("({left}) {operator} ({})", self.affine(right_depth / 2, SYMBOLS))
            }
        }
    }

    fn map_or_set(&mut self) -> String {
        let expr = |writer: &mut Self| writer.affine(4, &["d0", "d1", "s0", "s1"]);
        if self.0.u32(..4) == 0 {
            let constraint = |writer: &mut Self| {
                [expr(writer), writer.pick(&["== 0", ">= 0", "<= d0"])].join(" ")
            };
            return format!("affine_set<(d0, d1)[s0, s1] : ({})>", self.few(constraint));
        }
        format!("affine_map<(d0, d1)[s0, s1] -> ({})>", self.few(expr))
    }

    fn scalar_type(&mut self) -> String {
        if self.0.bool() {
            return self.pick(&[
                "i1", "ui1", "i3", "si7", "i8", "ui8", "i32", "i64", "ui64", "i65", "ui130",
                "index",
            ]);
        }
        FloatFormat::ALL[self.0.usize(..FloatFormat::ALL.len())].keyword().to_owned()
    }

    fn number(&mut self, ty: &str) -> String {
        let bits = self.0.u128(..);
        let Some(format) = FloatFormat::from_keyword(ty) else {
            let width: u32 = ty.trim_start_matches(char::is_alphabetic).parse().unwrap_or(63);
            let number = bits >> (128 - self.0.u32(1..=width.min(128)));
            return if ty.starts_with('s') {
                format!("{}", number as i128 - (1 << (width - 1)))
            } else {
                number.to_string()
            };
        };
        if self.0.bool() && format != FloatFormat::F80 {
            return format!("{:#X}", bits >> (128 - format.width()));
        }
        let [whole, fraction] = [(); 2].map(|()| self.0.u32(..100_000_000) >> self.0.u32(..27));
        let literal = format!("{whole}.{fraction}e{}", self.0.i32(-40..40) >> self.0.u32(..8));
        // MLIR reads a wide literal as an `f64`, and takes one that does not fit. Bits mean the
        // same to both.
        match FloatValue::from_decimal(format, &literal) {
            Some(_) if format.width() <= 64 => literal,
            value => format!("{:#X}", value.map_or(0, FloatValue::bits)),
        }
    }

    fn dense(&mut self) -> String {
        let (scalar, rows, columns) =
            (self.scalar_type(), self.0.usize(1..4), [1, 2, 3, 45][self.0.usize(..4)]);
        let complex = self.0.u32(..5) == 0 && scalar != "index" && !scalar.ends_with("i1");
        let element = |writer: &mut Self| match complex {
            true => format!("({})", writer.list(2, |writer| writer.number(&scalar))),
            false => writer.number(&scalar),
        };
        let ty = if complex { format!("complex<{scalar}>") } else { scalar.clone() };
        let contents = match self.0.u32(..6) {
            0 => format!("dense<{}>", element(self)),
            1 => format!(
                "sparse<[[0, 0], [{}, {}]], [{}]>",
                rows,
                columns - 1,
                self.list(2, element)
            ),
            _ => format!(
                "dense<[{}]>",
                self.list(rows + 1, |writer| format!("[{}]", writer.list(columns, element)))
            ),
        };
        format!("{contents} : tensor<{}x{columns}x{ty}>", rows + 1)
    }

    fn ty(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.scalar_type() };
        let (element, count) = (self.scalar_type(), self.0.usize(15..19));
        match self.0.u32(..7) {
            0 => format!(
                "({}) -> ({})",
                self.few(|writer| writer.ty(depth)),
                self.few(|writer| writer.ty(depth))
            ),
            1 => format!("tuple<{}, {}>", self.ty(depth), self.list(count, Self::scalar_type)),
            2 => format!("vector<{}{element}>", self.pick(&["", "2x", "[4]x", "1x[2]x3x"])),
            3 => format!("tensor<?x0x{element}, [{}]>", self.attribute(depth)),
            4 => {
                let map =
                    format!(", affine_map<(d0)[s0, s1] -> ({} + 1)>", self.affine(1, &["d0"]));
                let layout = self.pick(&[
                    "",
                    ", strided<[?], offset: 3>",
                    ", affine_map<(d0) -> (d0)>",
                    &map,
                ]);
                format!(
                    "memref<4x{element}{layout}{}>",
                    self.pick(&["", ", 0", ", 1", ", 2 : i32", ", \"fast\""])
                )
            }
            _ => self.pick(&[
                "none",
                "tensor<*xf32>",
                "memref<*xi8, 3>",
                "!x.y",
                "!x<\"y\">",
                "!x.y<(a) -> b>",
            ]),
        }
    }

    fn location(&mut self, depth: u32) -> String {
        let leaves =
            ["unknown", "\"f\":1:2", "\"f\":3", "\"g\":1:2 to :7", "\"g\":1:2 to 3:4", "\"name\""];
        let Some(depth) = depth.checked_sub(1) else { return self.pick(&leaves) };
        match self.0.u32(..5) {
            0 => format!("\"n\"({})", self.location(depth)),
            1 => format!("callsite({} at {})", self.location(depth), self.location(depth)),
            2 => format!("fused[{}]", self.few(|writer| writer.location(depth))),
            3 => format!(
                "fused<{}>[{}]",
                self.attribute(depth),
                self.few(|writer| writer.location(depth))
            ),
            _ => self.location(0),
        }
    }

    fn attribute(&mut self, depth: u32) -> String {
        let ty = self.scalar_type();
        let Some(depth) = depth.checked_sub(1) else {
            return format!("{} : {ty}", self.number(&ty));
        };
        match self.0.u32(..12) {
            0 => format!("[{}]", self.few(|writer| writer.attribute(depth))),
            1 => {
                format!("{{b = {}, \"a a\" = {}, c}}", self.attribute(depth), self.attribute(depth))
            }
            2 => format!("distinct[{}]<{}>", self.0.u32(..), self.attribute(depth)),
            3 => format!("loc({})", self.location(depth)),
            4 => self.ty(depth + 1),
            5 | 6 => self.dense(),
            7..10 => self.map_or_set(),
            10 => format!("array<f32: 0.5, {}>", self.number("f32")),
            _ => self.pick(&[
                "unit",
                "true",
                "7",
                "1.5",
                "@a::@\"b c\"",
                "\"\\t\\C3\\\\\" : i1",
                "#x.y<1> : i8",
                "array<i1>",
            ]),
        }
    }

    fn module(&mut self) -> String {
        let operation = |writer: &mut Self| {
            let block = format!("^b(%a: {} loc({})):", writer.ty(2), writer.location(2));
            let (attribute, ty, location) = (writer.attribute(3), writer.ty(2), writer.location(3));
            format!(
                "\"x.op\"() ({{ {block} }}) {{a = {attribute}}} : () -> ({ty}) loc({location})\n"
            )
        };
        operation(self) + &operation(self)
    }
}

#[test]
#[ignore = "needs mlir-opt-22"]
fn random_modules_print_as_mlir_prints_them() {
    const MARKER: &str = "// -----\n";
    let mut writer = Writer(Rng::with_seed(6));
    let modules: Vec<_> = (0..3000).map(|_| writer.module()).collect();
    let path = format!("{}/random-attributes.mlir", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&path, modules.join(MARKER)).unwrap();
    let [ours, theirs] = [env!("CARGO_BIN_EXE_dialect-opt"), "mlir-opt-22"].map(|tool| {
        let flags = [
            "--split-input-file",
            "--allow-unregistered-dialect",
            "--mlir-print-op-generic",
            "--mlir-print-debuginfo",
        ];
        let output = Command::new(tool).args(flags).arg(&path).output().unwrap();
        assert!(
            output.status.success(),
            "{tool}: {:.2000}",
            String::from_utf8_lossy(&output.stderr)
        );
        // Only the location of the implicit module names the file, and it is not under test.
        let text = String::from_utf8(output.stdout).unwrap();
        text.split(MARKER)
            .map(|module| {
                module.lines().filter(|line| !line.contains(&path)).map(str::to_owned).collect()
            })
            .collect::<Vec<Vec<_>>>()
    });
    assert_eq!([ours.len(), theirs.len()], [modules.len(); 2]);
    for ((ours, theirs), module) in ours.iter().zip(&theirs).zip(&modules) {
        assert_eq!(ours, theirs, "for {module}");
    }
}
