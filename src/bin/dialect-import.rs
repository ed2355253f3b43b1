//! Imports dialects from TableGen into a folder.

fn main() -> std::process::ExitCode {
    dialect_registry::driver::import_main()
}
