//! Trip counts against a plain loop.

use super::canonical;

/// A number of `width` bits that is near zero or near an end of either range, read as signed.
fn near_an_edge(random: &mut fastrand::Rng, width: u32) -> i128 {
    let edge = if random.bool() { 0 } else { 1 << (width - 1) };
    let unused = 128 - width;
    ((edge + random.i128(-3..=3)) << unused) >> unused
}

/// Counts no further than two. The counter has room to spare, so it never wraps around.
fn trips(lower: i128, upper: i128, step: i128) -> usize {
    (0..2).take_while(|&trip| lower + trip * step < upper).count()
}

#[test]
fn a_loop_goes_exactly_when_a_plain_one_would_run_at_most_once() {
    let mut random = fastrand::Rng::with_seed(0x7219);
    let (mut text, mut cases) = (String::new(), Vec::new());
    for number in 0..1500 {
        let width = [2, 3, 8, 32, 63, 64, 65, 100][number % 8];
        let is_unsigned = random.bool();
        let bounds = [(); 3].map(|()| near_an_edge(&mut random, width));
        text += &format!("func.func @f{number}() {{\n");
        for (name, bound) in ["%lower", "%upper", "%step"].into_iter().zip(bounds) {
            text += &format!("{name} = arith.constant {bound} : i{width}\n");
        }
        let sign = if is_unsigned { "unsigned" } else { "" };
        text += &format!(
            "scf.for {sign} %i = %lower to %upper step %step : i{width} {{
               \"t.work\"() : () -> ()
             }}
             return }}\n"
        );
        cases.push(bounds.map(|it| if is_unsigned { it.rem_euclid(1 << width) } else { it }));
    }
    let (text, mut seen) = (canonical(&text), [0; 3]);
    for (function, [lower, upper, step]) in text.split("func.func").skip(1).zip(cases) {
        let found =
            if function.contains("scf.for") { 2 } else { function.matches("t.work").count() };
        // A loop that is entered with such a step is undefined, and stays.
        let expected = if lower < upper && step <= 0 { 2 } else { trips(lower, upper, step) };
        assert_eq!(found, expected, "from {lower} to {upper} by {step}: {function}");
        seen[found] += 1;
    }
    assert!(seen.iter().all(|&count| count > 100), "{seen:?}");
}
