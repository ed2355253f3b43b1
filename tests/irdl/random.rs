//! Seeded random constraints and uses, and the plainest matcher there is to judge them.

use std::fmt::{self, Write};

use fastrand::Rng;

use crate::{context_with, fault, read};

const TYPES: &str = "irdl.type @box { %0 = irdl.any irdl.parameters(a: %0) }
irdl.type @pair { %0 = irdl.any %1 = irdl.any irdl.parameters(a: %0, b: %1) }\n";
const LEAVES: [&str; 3] = ["i1", "i8", "f32"];
/// The types above, by their number of parameters less one.
const NODES: [&str; 2] = ["box", "pair"];
const RESULTS: usize = 3;

#[derive(Clone, PartialEq)]
enum Ty {
    Leaf(&'static str),
    Node(Vec<Ty>),
}

enum Rule {
    Any,
    Is(&'static str),
    Integer,
    Node(usize),
    Parametric(Vec<usize>),
    AnyOf(Vec<usize>),
    AllOf(Vec<usize>),
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ty::Leaf(name) => f.write_str(name),
            Ty::Node(inner) => write!(f, "!d.{}<{}>", NODES[inner.len() - 1], join("", inner)),
        }
    }
}

fn join(prefix: &str, items: &[impl fmt::Display]) -> String {
    items.iter().map(|item| format!("{prefix}{item}")).collect::<Vec<_>>().join(", ")
}

fn random_type(rng: &mut Rng) -> Ty {
    match rng.usize(..6) {
        arity @ 1..=2 if rng.bool() => Ty::Node((0..arity).map(|_| random_type(rng)).collect()),
        _ => Ty::Leaf(LEAVES[rng.usize(..3)]),
    }
}

/// An operation with `RESULTS` results, which take the last rules.
struct Definition(Vec<Rule>);

impl Definition {
    fn random(rng: &mut Rng) -> Self {
        let rule = |index: usize| {
            let (kind, count) =
                (if index < 3 { rng.usize(..4) } else { rng.usize(2..10) }, rng.usize(1..=2));
            let mut earlier = |count| (0..count).map(|_| rng.usize(..index)).collect();
            match kind {
                0 => Rule::Any,
                1 => Rule::Integer,
                2 => Rule::Is(LEAVES[rng.usize(..3)]),
                3 => Rule::Node(count),
                4 | 5 => Rule::Parametric(earlier(count)),
                6 => Rule::AllOf(earlier(count)),
                _ => Rule::AnyOf(earlier(count + 1)),
            }
        };
        Self((0..9).map(rule).collect())
    }

    fn text(&self, name: &str) -> String {
        let mut text = format!("irdl.operation @{name} {{\n");
        for (index, rule) in self.0.iter().enumerate() {
            let rule = match rule {
                Rule::Any => "any".to_owned(),
                Rule::Is(leaf) => format!("is {leaf}"),
                Rule::Integer => r#"base "!builtin.integer""#.to_owned(),
                Rule::Node(arity) => format!("base @d::@{}", NODES[arity - 1]),
                Rule::Parametric(rules) => {
                    format!("parametric @d::@{}<{}>", NODES[rules.len() - 1], join("%", rules))
                }
                Rule::AnyOf(rules) => format!("any_of({})", join("%", rules)),
                Rule::AllOf(rules) => format!("all_of({})", join("%", rules)),
            };
            writeln!(text, "%{index} = irdl.{rule}").unwrap();
        }
        let results: Vec<_> = self.results().map(|index| format!("r{index}: %{index}")).collect();
        text + &format!("irdl.results({})\n}}\n", join("", &results))
    }

    fn results(&self) -> std::ops::Range<usize> {
        self.0.len() - RESULTS..self.0.len()
    }

    /// A type that is likely to satisfy a rule, given the ones `chosen` so far.
    fn example(&self, index: usize, chosen: &mut [Option<Ty>], rng: &mut Rng) -> Ty {
        let ty = match (&chosen[index], &self.0[index]) {
            _ if rng.usize(..10) == 0 => random_type(rng),
            (Some(ty), _) => ty.clone(),
            (_, Rule::Any) => random_type(rng),
            (_, Rule::Is(leaf)) => Ty::Leaf(leaf),
            (_, Rule::Integer) => Ty::Leaf(LEAVES[rng.usize(..2)]),
            (_, Rule::Node(arity)) => Ty::Node((0..*arity).map(|_| random_type(rng)).collect()),
            (_, Rule::Parametric(rules)) => {
                Ty::Node(rules.iter().map(|&rule| self.example(rule, chosen, rng)).collect())
            }
            (_, Rule::AnyOf(rules) | Rule::AllOf(rules)) => {
                self.example(rules[rng.usize(..rules.len())], chosen, rng)
            }
        };
        chosen[index].insert(ty).clone()
    }

    /// Whether some choice of alternatives satisfies all `goals`.
    fn holds<'t>(&self, goals: &[(usize, &'t Ty)], mut bound: Vec<Option<&'t Ty>>) -> bool {
        let Some((&(index, ty), rest)) = goals.split_first() else { return true };
        let earlier = bound[index].replace(ty);
        let then = |first: Vec<_>| self.holds(&[&first, rest].concat(), bound.clone());
        if let Some(earlier) = earlier {
            return earlier == ty && then(vec![]);
        }
        match (&self.0[index], ty) {
            (Rule::Any, _) => then(vec![]),
            (Rule::Is(leaf), _) => *ty == Ty::Leaf(leaf) && then(vec![]),
            (Rule::Integer, _) => matches!(ty, Ty::Leaf("i1" | "i8")) && then(vec![]),
            (Rule::Node(arity), Ty::Node(inner)) => inner.len() == *arity && then(vec![]),
            (Rule::Parametric(rules), Ty::Node(inner)) => {
                rules.len() == inner.len() && then(rules.iter().copied().zip(inner).collect())
            }
            (Rule::Node(_) | Rule::Parametric(_), Ty::Leaf(_)) => false,
            (Rule::AnyOf(rules), _) => rules.iter().any(|&rule| then(vec![(rule, ty)])),
            (Rule::AllOf(rules), _) => then(rules.iter().map(|&rule| (rule, ty)).collect()),
        }
    }
}

fn dialect(operations: &str) -> String {
    format!("irdl.dialect @d {{\n{TYPES}{operations}}}\n")
}

pub(crate) struct Sample {
    /// A dialect with the operations that load.
    pub(crate) dialect: String,
    /// Uses of them, and whether each is valid.
    pub(crate) uses: Vec<(String, bool)>,
    /// Dialects that do not load.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub(crate) refused: Vec<String>,
}

pub(crate) fn sample(seed: u64, operations: usize) -> Sample {
    let (rng, mut accepted, mut uses, mut refused) =
        (&mut Rng::with_seed(seed), String::new(), Vec::new(), Vec::new());
    while uses.len() < 10 * operations {
        let (definition, name) = (Definition::random(rng), format!("o{}", uses.len()));
        let text = definition.text(&name);
        if read(&dialect(&text)).is_err() {
            refused.push(dialect(&text));
            continue;
        }
        accepted += &text;
        for _ in 0..10 {
            let (mut chosen, bound) =
                (vec![None; definition.0.len()], vec![None; definition.0.len()]);
            let types: Vec<_> = definition
                .results()
                .map(|index| definition.example(index, &mut chosen, rng))
                .collect();
            let is_valid =
                definition.holds(&definition.results().zip(&types).collect::<Vec<_>>(), bound);
            uses.push((format!("\"d.{name}\"() : () -> ({})\n", join("", &types)), is_valid));
        }
    }
    Sample { dialect: dialect(&accepted), uses, refused }
}

#[test]
fn verdicts_are_those_of_plain_recursion() {
    let Sample { dialect, uses, .. } = sample(1, 1000);
    let context = context_with(&dialect);
    for (text, is_valid) in &uses {
        assert_eq!(fault(&context, text).is_none(), *is_valid, "{text}");
    }
    let valid = uses.iter().filter(|(_, is_valid)| *is_valid).count();
    assert!((2000..8000).contains(&valid), "{valid} of {} are valid", uses.len());
}
