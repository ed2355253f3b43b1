//! Printing an operation and reading it back changes nothing, whatever its format and its parts.

use fastrand::Rng;

use crate::compose::Dialect;
use crate::printed;

const VALUES: [(&str, &str); 4] =
    [("%arg0", "i32"), ("%arg2", "f32"), ("%arg4", "tensor<4xf32>"), ("%arg5", "!t.box<i32>")];

/// Constraints, each with valid values. Its spelling cannot show all of them.
const ATTRIBUTES: [(&str, &[&str]); 10] = [
    ("number", &["0", "-7", "1 : i8", "true"]),
    ("string", &[r#""""#, r#""a\22b""#, r#""typed" : i32"#]),
    ("symbol", &[r#""name""#, r#""two words""#, r#""""#]),
    ("array", &["[]", "[1, [unit]]"]),
    ("i32s", &["array<i32>", "array<i32: 1, -1>", "array<i64: 1>"]),
    ("type", &["i1", "!t.box<f32>", "(i1) -> i1", "1"]),
    ("mode", &["0 : i32", "4 : i32"]),
    ("quoted", &["0 : i32", "2 : i32", "7 : i32"]),
    ("wrapped", &["#t.mode<up>", r#"#t.mode<"half way">"#]),
    ("any", &["unit", "1.5", "@a::@b", "{a}", "#t.mode<down>"]),
];

enum Part {
    Operands { least: usize, most: usize },
    Attribute { values: &'static [&'static str], is_optional: bool },
}

/// Adds the operation `name`, whose part number N is called `pN`.
fn define(rng: &mut Rng, dialect: Dialect, name: &str) -> (Dialect, Vec<Part>) {
    let (mut parts, mut signature, mut defaults) = (Vec::new(), String::new(), Vec::new());
    let (mut format, mut clauses) = (String::new(), Vec::new());
    for index in 0..rng.usize(1..6) {
        let variable = format!("$p{index}");
        let (rest, may_lack) = if rng.bool() {
            let (suffix, least, most) = rng.choice([("", 1, 1), ("?", 0, 1), ("*", 0, 3)]).unwrap();
            signature += &format!(" %p{index}{suffix}");
            parts.push(Part::Operands { least, most });
            (format!("`:` type({variable})"), least == 0)
        } else {
            let ((kind, values), is_optional) = (rng.choice(ATTRIBUTES).unwrap(), rng.bool());
            signature += &format!(" #p{index}{}:{kind}", if is_optional { "?" } else { "" });
            parts.push(Part::Attribute { values, is_optional });
            defaults.extend((is_optional && rng.bool()).then_some((index, values[0])));
            if rng.usize(..4) == 0 {
                continue;
            }
            (String::new(), is_optional)
        };
        let piece = |anchor| format!("`k{index}` `(` {variable}{anchor} {rest} `)`");
        match if may_lack { rng.usize(..5) } else { 0 } {
            0 => format += &format!(" {}", piece("")),
            1 => format += &format!(" ({})?", piece("^")),
            2 => format += &format!(" ({}) : (`no{index}`)?", piece("^")),
            3 => format += &format!(" (`no{index}`) : ({})?", piece("^")),
            _ => clauses.push(piece("")),
        }
    }
    if !clauses.is_empty() {
        format += &format!(" oilist({})", clauses.join(" | "));
    }
    format +=
        rng.choice([" attr-dict", " prop-dict attr-dict", " attr-dict-with-keyword"]).unwrap();
    let dialect = dialect.op(name, &signature, &format).traits(&["OperandSegments"]);
    let add_default = |dialect: Dialect, (part, text)| dialect.default(part, text, true);
    (defaults.into_iter().fold(dialect, add_default), parts)
}

/// A valid operation, in the generic form.
fn instance(rng: &mut Rng, name: &str, parts: &[Part]) -> String {
    let (mut operands, mut sizes, mut properties) = (Vec::new(), Vec::new(), Vec::new());
    for (index, part) in parts.iter().enumerate() {
        match *part {
            Part::Operands { least, most } => {
                let size = rng.usize(least..=most);
                operands.extend((0..size).map(|_| rng.choice(VALUES).unwrap()));
                sizes.push(size.to_string());
            }
            Part::Attribute { is_optional: true, .. } if rng.bool() => {}
            Part::Attribute { values, .. } => {
                properties.push(format!("p{index} = {}", rng.choice(values).unwrap()))
            }
        }
    }
    let colon = if sizes.is_empty() { "" } else { ": " };
    properties.push(format!("operandSegmentSizes = array<i32{colon}{}>", sizes.join(", ")));
    let (names, types): (Vec<_>, Vec<_>) = operands.into_iter().unzip();
    let [names, types, properties] = [names.join(", "), types.join(", "), properties.join(", ")];
    let discardable = if rng.bool() { "{other = 1}" } else { "" };
    format!("\"t.{name}\"({names}) <{{{properties}}}> {discardable} : ({types}) -> ()")
}

#[test]
fn random_operations_survive_their_random_formats() {
    let (mut custom, mut all) = (0, 0);
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let name = format!("seed{seed}");
        let (dialect, parts) = define(&mut rng, Dialect::new(), &name);
        let context = dialect.context();
        for _ in 0..8 {
            let text = printed(&context, &instance(&mut rng, &name, &parts));
            custom += usize::from(text.starts_with("t."));
            all += 1;
        }
    }
    // Falling back to the generic form would always survive.
    assert!(custom * 4 > all * 3 && custom < all, "{custom} of {all} had their custom form");
}
