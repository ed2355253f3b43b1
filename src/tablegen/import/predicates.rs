//! From the C++ of a predicate to one that we can test. What is not understood becomes
//! [`Predicate::Unknown`].

use super::constraints::Importer;
use super::cpp::{between, float_keyword, integer, integers, simplified};
use super::records::Record;
use crate::tablegen::predicate::{Class, Measure, Predicate, Sign, Step};

/// Deeper ones are not followed, so that testing them needs little stack.
const MAX_DEPTH: usize = 24;

impl Importer<'_> {
    pub(super) fn predicate(&self, constraint: Record<'_>) -> Predicate {
        constraint.record("predicate").map_or(Predicate::Unknown, |it| self.combined(it, 0))
    }

    fn combined(&self, record: Record<'_>, depth: usize) -> Predicate {
        if record.is_a("CPred") {
            return self.leaf(&simplified(record.text("predExpr"))).unwrap_or(Predicate::Unknown);
        }
        let Some(kind) = record.record("kind").filter(|_| depth < MAX_DEPTH) else {
            return Predicate::Unknown;
        };
        let children =
            |of: Record| of.records("children").map(|it| self.combined(it, depth + 1)).collect();
        match kind.name() {
            "PredCombinerAnd" => all(children(record)),
            "PredCombinerOr" => any(children(record)),
            "PredCombinerNot" => not(all(children(record))),
            "PredCombinerSubstLeaves" if record.text("pattern") == "$_self" => {
                let path = simplified(record.text("replacement"));
                at(&path, all(children(record))).unwrap_or(Predicate::Unknown)
            }
            // A lambda, whose body has its argument in place of `$_self`.
            "PredCombinerConcat" => {
                let body = record.records("children").next().filter(|it| it.is_a("SubstLeaves"));
                let inner = body.map_or(Predicate::Unknown, |body| all(children(body)));
                let around = simplified(&[record.text("prefix"), record.text("suffix")].concat());
                match around.as_str() {
                    "[](TypeelementType){return;}($_self.getElementType())" => {
                        wrap(inner, |inner| Predicate::At(Step::Element, inner))
                    }
                    "all_of($_self,[&](Attributeattr){returnattr&&();})" => {
                        wrap(inner, Predicate::Each)
                    }
                    _ => Predicate::Unknown,
                }
            }
            _ => Predicate::Unknown,
        }
    }

    fn leaf(&self, code: &str) -> Option<Predicate> {
        if code == "true" {
            return Some(all(Vec::new()));
        }
        if code.contains("&&") || code.contains("||") {
            return None;
        }
        if let Some((classes, path)) = between(code, "isa<", ")").and_then(|it| it.split_once(">("))
        {
            let classes = classes.split(',').map(|class| self.class(class));
            return at(path, any(classes.collect::<Option<_>>()?));
        }
        if let Some(comparison) = comparison(code) {
            return Some(comparison);
        }
        if let Some(negated) = code.strip_prefix('!') {
            return self.leaf(negated).map(not);
        }
        let (path, call) = code.strip_suffix(')')?.rsplit_once('.')?;
        let (method, argument) = call.split_once('(')?;
        at(path, method_test(method, argument)?)
    }

    fn class(&self, name: &str) -> Option<Predicate> {
        use Class::*;
        let is = Predicate::Is;
        let dense_of = |elements| {
            let of_type = Predicate::At(Step::Element, Box::new(elements));
            all(vec![is(Dense), Predicate::At(Step::Type, Box::new(of_type))])
        };
        if let Some(element) = between(name, "Dense", "ArrayAttr").filter(|it| !it.is_empty()) {
            let width = if element == "Bool" { 1 } else { element.get(1..)?.parse().ok()? };
            return Some(Predicate::ArrayOf { width, is_float: element.starts_with('F') });
        }
        Some(match name {
            "Type" | "TypeAttr" => is(Type),
            "IntegerType" => Predicate::Integer { width: None, sign: None },
            "IndexType" => is(Index),
            "FloatType" => is(Float),
            "NoneType" => is(NoneType),
            "ComplexType" => is(Complex),
            "TupleType" => is(Tuple),
            "FunctionType" => is(Function),
            "VectorType" => is(Vector),
            "FixedVectorType" => all(vec![is(Vector), not(is(Scalable))]),
            "ScalableVectorType" => is(Scalable),
            "RankedTensorType" => is(RankedTensor),
            "UnrankedTensorType" => is(UnrankedTensor),
            "TensorType" => any(vec![is(RankedTensor), is(UnrankedTensor)]),
            "MemRefType" => is(MemRef),
            "UnrankedMemRefType" => is(UnrankedMemRef),
            "BaseMemRefType" => any(vec![is(MemRef), is(UnrankedMemRef)]),
            "ShapedType" => is(Shaped),
            "UnitAttr" => is(Unit),
            "BoolAttr" => is(Bool),
            "IntegerAttr" => is(IntegerAttr),
            "FloatAttr" => is(FloatAttr),
            "StringAttr" => is(String),
            "ArrayAttr" => is(Array),
            "DictionaryAttr" => is(Dictionary),
            "SymbolRefAttr" => is(SymbolRef),
            "FlatSymbolRefAttr" => is(FlatSymbolRef),
            "AffineMapAttr" => is(AffineMap),
            "IntegerSetAttr" => is(IntegerSet),
            "DenseArrayAttr" => is(DenseArray),
            "DenseElementsAttr" => is(Dense),
            "DenseIntElementsAttr" => dense_of(method_test("isIntOrIndex", "")?),
            "DenseFPElementsAttr" => dense_of(is(Float)),
            "ElementsAttr" => is(Elements),
            _ => match float_keyword(name) {
                Some(keyword) => Predicate::Float(keyword),
                None => Predicate::Named(self.member_called(name)?.0),
            },
        })
    }
}

fn method_test(method: &str, argument: &str) -> Option<Predicate> {
    let width = if argument.is_empty() { None } else { Some(argument.parse().ok()?) };
    let integer = |sign| Predicate::Integer { width, sign };
    let (index, float) = (Predicate::Is(Class::Index), Predicate::Is(Class::Float));
    Some(match method {
        "isInteger" => integer(None),
        "isSignlessInteger" => integer(Some(Sign::Signless)),
        "isSignedInteger" => integer(Some(Sign::Signed)),
        "isUnsignedInteger" => integer(Some(Sign::Unsigned)),
        "isIndex" => index,
        "isIntOrIndex" => any(vec![integer(None), index]),
        "isIntOrFloat" => any(vec![integer(None), float]),
        "isIntOrIndexOrFloat" => any(vec![integer(None), index, float]),
        "isSignlessIntOrIndex" => any(vec![integer(Some(Sign::Signless)), index]),
        "isSignlessIntOrFloat" => any(vec![integer(Some(Sign::Signless)), float]),
        "hasRank" => Predicate::Is(Class::Ranked),
        "hasStaticShape" => Predicate::Is(Class::StaticShape),
        "isScalable" => Predicate::Is(Class::Scalable),
        "isNegative" => Predicate::Between(Measure::Value, i64::MIN, -1),
        "isStrictlyPositive" => Predicate::Between(Measure::Value, 1, i64::MAX),
        "empty" => Predicate::Between(Measure::Length, 0, 0),
        "hasTrait<ValueSemantics>" => {
            let by_value = [Class::Vector, Class::RankedTensor, Class::UnrankedTensor];
            // Another dialect's shaped type may have the trait too.
            let perhaps = all(vec![
                Predicate::Is(Class::Shaped),
                not(Predicate::Is(Class::MemRef)),
                not(Predicate::Is(Class::UnrankedMemRef)),
            ]);
            any(by_value.into_iter().map(Predicate::Is).chain([perhaps]).collect())
        }
        _ => Predicate::Float(float_keyword(&format!("{}Type", method.strip_prefix("is")?))?),
    })
}

/// Such as `$_self.getRank()>=1`.
fn comparison(code: &str) -> Option<Predicate> {
    let operators = ["()==", "()>=", "()<=", "()>", "()<"];
    let (operator, (left, right)) =
        operators.iter().find_map(|it| Some((&it[2..], code.split_once(it)?)))?;
    let (path, method) = left.rsplit_once('.')?;
    let measure = match method {
        "getRank" => Measure::Rank,
        "getNumElements" => Measure::Elements,
        "size" => Measure::Length,
        "getInt" => Measure::Value,
        "getShape" if operator == "==" => {
            let shape = integers(between(right, "ArrayRef<int64_t>(", ")")?)?;
            return at(path, Predicate::Shape(shape));
        }
        _ => return None,
    };
    let bound = integer(right)?;
    let (least, most) = match operator {
        "==" => (bound, bound),
        ">=" => (bound, i64::MAX),
        "<=" => (i64::MIN, bound),
        ">" => (bound.checked_add(1)?, i64::MAX),
        _ => (i64::MIN, bound.checked_sub(1)?),
    };
    at(path, Predicate::Between(measure, least, most))
}

/// `inner`, of what `path` leads to from `$_self`.
fn at(path: &str, mut inner: Predicate) -> Option<Predicate> {
    for call in path.strip_prefix("$_self")?.rsplit('.').filter(|call| !call.is_empty()) {
        inner = match call {
            "getElementType()" => wrap(inner, |inner| Predicate::At(Step::Element, inner)),
            "getType()" => wrap(inner, |inner| Predicate::At(Step::Type, inner)),
            // An attribute that holds a type or a number is tested as that.
            "getValue()" => inner,
            _ => return None,
        };
    }
    Some(inner)
}

fn wrap(inner: Predicate, outer: impl FnOnce(Box<Predicate>) -> Predicate) -> Predicate {
    if inner == Predicate::Unknown { inner } else { outer(Box::new(inner)) }
}

fn not(inner: Predicate) -> Predicate {
    wrap(inner, Predicate::Not)
}

fn all(mut parts: Vec<Predicate>) -> Predicate {
    parts.retain(|part| *part != Predicate::All(Vec::new()));
    parts.dedup();
    if parts.len() == 1 { parts.remove(0) } else { Predicate::All(parts) }
}

fn any(mut parts: Vec<Predicate>) -> Predicate {
    // It could never say no, so it need not be tested.
    if parts.contains(&Predicate::Unknown) {
        return Predicate::Unknown;
    }
    if parts.len() == 1 { parts.remove(0) } else { Predicate::Any(parts) }
}
