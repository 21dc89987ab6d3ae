//! Links the binary at a fixed address on Linux, as Node's is. Relocating its tables costs about a tenth of a run on a
//! snippet.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
