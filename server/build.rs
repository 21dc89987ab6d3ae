//! Spares the dynamic loader work on Linux, where it is much of a run on a snippet.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        // A fixed address, as Node's binary has, leaves no tables to relocate.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // The unwinder, which would otherwise be loaded from libgcc_s.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
}
