//! Gives the library its soname, which changes only if the ABI breaks.

fn main() {
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libplytree.so.0");
    // Its threads and their destructors may outlive a `dlclose`.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    println!("cargo::rerun-if-changed=build.rs");
}
