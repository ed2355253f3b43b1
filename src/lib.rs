//! A context and dialect registry for multithreaded compilers.
