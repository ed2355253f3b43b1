//! Many threads on seeded random graphs, whose dependencies and extensions form cycles freely.
//!
//! `RANDOM_GRAPHS` sets how many graphs each test tries.

mod graph;
mod lasting_faults;
mod passing_faults;

fn for_each_seed(check: fn(u64)) {
    (0..std::env::var("RANDOM_GRAPHS").map_or(100, |count| count.parse().unwrap())).for_each(check);
}
