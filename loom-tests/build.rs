//! Turns on the switch in the library's `sync` module, for this crate alone.

fn main() {
    println!("cargo::rustc-cfg=model_checking");
    println!("cargo::rerun-if-changed=build.rs");
}
