//! How fast bytecode becomes register code and machine code, in bytes of bytecode a second.
//! Run it with `cargo bench --features benchmarks`.
//!
//! Translation and liveness run here, over all of `java.base`. Level 1 needs linked methods and their profiles, which only a
//! running VM has, so its figure is what `bromo -XX:+CITime` reports while it runs javac.

use std::borrow::Cow;
use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use bromo::bytecode::{Liveness, MethodSource, Translator};
use bromo::classfile::{ClassFile, Jimage, Resource};
use bromo::launcher::Jdk;
use bromo::templates;
use divan::counter::BytesCount;
use divan::{Bencher, black_box};

const LEVEL_1_RUNS: usize = 5;

static MODULES: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let jdk = Jdk::find().unwrap_or_else(|error| panic!("{error}"));
    fs::read(jdk.home.join("lib/modules")).expect("the JDK's image is readable")
});

fn main() {
    divan::main();
    let mut reports: Vec<_> = (0..LEVEL_1_RUNS).map(|_| level_1_report()).collect();
    reports.sort();
    println!("{} (the median of {LEVEL_1_RUNS} runs of javac)", reports[LEVEL_1_RUNS / 2].1);
}

#[divan::bench(sample_count = 20)]
fn translate(bencher: Bencher) {
    over_java_base(bencher, |translator, source| _ = black_box(translator.translate(source)));
}

#[divan::bench(sample_count = 20)]
fn translate_and_find_liveness(bencher: Bencher) {
    over_java_base(bencher, |translator, source| _ = black_box(Liveness::compute(&translator.translate(source))));
}

fn over_java_base(bencher: Bencher, work: impl Fn(&mut Translator, &MethodSource)) {
    let image = Jimage::new(&MODULES).expect("the JDK's image is sound");
    let is_class = |file: &Resource| file.extension == b"class" && file.base != b"module-info";
    let files = image.resources().filter(|file| file.module == b"java.base").filter(is_class);
    let files: Vec<Cow<[u8]>> = files.map(|file| image.read(&file).expect("a class is readable")).collect();
    let classes: Vec<_> = files.iter().map(|bytes| ClassFile::parse(bytes).expect("a class parses")).collect();
    let sources: Vec<_> = classes.iter().flat_map(methods).collect();
    let bytes: usize = sources.iter().filter_map(|source| source.code).map(|code| code.bytecode.len()).sum();
    let mut translator = Translator::default();
    bencher.counter(BytesCount::new(bytes)).bench_local(|| sources.iter().for_each(|it| work(&mut translator, it)));
}

fn methods<'a>(class: &'a ClassFile) -> impl Iterator<Item = MethodSource<'a>> {
    class.methods().map(|method| MethodSource {
        trusted: true,
        supports: templates::is_supported,
        ..MethodSource::of(class, method)
    })
}

/// Level 1's speed, and the line that gives it, from compiling the Java benchmarks.
fn level_1_report() -> (u64, String) {
    let classes = tempfile::tempdir().expect("a scratch folder");
    let folders = ["common", "kernels"].map(|name| format!("{}/benches/java/{name}", env!("CARGO_MANIFEST_DIR")));
    let sources = folders.iter().flat_map(|folder| fs::read_dir(folder).expect("the Java benchmarks")).flatten();
    let mut javac = Command::new(env!("CARGO_BIN_EXE_bromo"));
    javac.args(["-XX:TieredStopAtLevel=1", "-XX:+CITime", "com.sun.tools.javac.Main", "-d"]).arg(classes.path());
    let run = javac.args(sources.map(|file| file.path())).output().expect("Bromo starts");
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    let output = String::from_utf8_lossy(&run.stdout);
    let report = |line: &str| Some((line.strip_prefix("Level 1: ")?.split(' ').next()?.parse().ok()?, line.to_owned()));
    output.lines().find_map(report).expect("-XX:+CITime reports level 1's speed")
}
