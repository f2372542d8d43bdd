//! Finds the corpus, so that the tests which need it are reported as ignored without it.

use std::env;
use std::path::{Path, PathBuf};

fn main() {
    let beside = Path::new(&env::var("CARGO_MANIFEST_DIR").unwrap()).join("../../shared/corpus");
    let corpus = env::var_os("BEM_CORPUS").map_or(beside, PathBuf::from);
    let index = corpus.join("expected.json");
    println!("cargo::rerun-if-env-changed=BEM_CORPUS");
    println!("cargo::rerun-if-changed={}", index.display());
    println!("cargo::rustc-check-cfg=cfg(corpus)");
    println!("cargo::rustc-env=CORPUS={}", corpus.display());
    if index.exists() {
        println!("cargo::rustc-cfg=corpus");
    }
}
