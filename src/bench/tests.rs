//! Rounds on a script that stands in for the VM, and the views of made-up results.

use std::fs;

use serde_json::Value;

use super::benchmark::Benchmark;
use super::process::Measurement;
use super::rounds::Series;
use super::*;

/// It runs its last argument as shell code, with the mode in `$1`.
const FAKE_VM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/bench/fake_vm.sh");

fn parse(options: &str, rest: &[&str]) -> Options {
    Options::parse_from(options.split_whitespace().chain(rest.iter().copied()))
}

/// How many timed runs each column got.
fn runs(options: &str, program: &str, input: impl io::Read + Send + 'static) -> Result<Vec<usize>, String> {
    let options = parse(options, &[program]);
    let (columns, input) = (column::all(FAKE_VM.as_ref(), &options).unwrap(), Input::new(input).unwrap());
    let all = rounds::measure(&columns, &options.java_arguments, &options, &input, &indicatif::ProgressBar::hidden());
    let count = |series: Option<Series>| series.map_or(0, |series| series.measurements.len());
    Ok(all.map_err(|error| error.to_string())?.into_iter().map(count).collect())
}

/// The columns of the three modes, and a report with these times in milliseconds.
fn made_up(name: &str, times: [&[u32]; 3]) -> (Vec<column::Column>, Report) {
    let columns = column::all(FAKE_VM.as_ref(), &parse("Main", &[])).unwrap();
    let run = |&time: &u32| Measurement {
        time: f64::from(time) / 1e3,
        user: 0.5,
        system: 0.25,
        peak_memory: 3 << 20,
        caches: None,
    };
    let series = times.map(|times| Some(Series { measurements: times.iter().map(run).collect(), breakdown: None }));
    let benchmark = Benchmark { name: name.into(), arguments: vec![name.into()], ..Benchmark::default() };
    let report = Report::new(&benchmark, &columns, Ok(series.into()));
    (columns, report)
}

fn exported(format: &str, columns: &[column::Column], reports: &[Report]) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    export::write_all(&parse(format, &[file.path().to_str().unwrap(), "Main"]), columns, reports).unwrap();
    file
}

#[test]
fn everything_from_the_first_java_argument_on_goes_to_java() {
    let options = parse("--runs 3 -L n 1,2 -cp a Main --runs --help", &[]);
    assert_eq!((options.runs, options.warmup), (Some(3), 2));
    assert_eq!(options.java_arguments, ["-cp", "a", "Main", "--runs", "--help"]);
    for bad in ["--runs=0", "--time-limit=0", "--time-limit=nan", "--modes=fast", "--ignore-lines="] {
        assert!(Options::try_parse_from([bad, "Main"]).is_err(), "{bad}");
    }
}

#[test]
fn columns_take_turns_and_each_run_gets_the_input() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let program = format!("echo $1 $(cat) >> '{}'", log.path().display());
    assert_eq!(runs("--runs 2 --warmup 1 --no-breakdown", &program, &b"data"[..]), Ok(vec![2; 3]));
    let round = "-Xint data\n-XX:TieredStopAtLevel=1 data\n-Xmixed data\n";
    assert_eq!(fs::read_to_string(&log).unwrap(), round.repeat(3));
}

#[test]
fn input_that_never_ends_holds_nothing_up() {
    let (silent, _open) = io::pipe().unwrap();
    assert_eq!(runs("--runs 1", "true", silent), Ok(vec![1; 3]));
    assert_eq!(runs("--runs 1", "head -c 200000", io::repeat(b'y')), Ok(vec![1; 3]));
}

#[test]
fn a_failed_run_is_reported_with_its_last_words() {
    let message = runs("--ignore-output", "[ $1 != -Xmixed ] || { echo broken >&2; exit 3; }", io::empty());
    assert_eq!(message.unwrap_err(), "Run 1 with the JIT failed (exit status: 3), so nothing is timed.\nbroken\n");
    assert!(runs("", "kill -KILL $$", io::empty()).unwrap_err().contains("SIGKILL"));
    assert!(runs("--vs ./no-such-vm", "true", io::empty()).unwrap_err().starts_with("cannot run ./no-such-vm: "));
}

#[test]
fn a_run_that_never_ends_is_stopped_at_the_limit() {
    assert_eq!(runs("--modes jit --time-limit 0.01", "exec sleep 1000", io::empty()), Ok(vec![0]));
    assert_eq!(runs("--modes jit --time-limit 1000 --runs 2", "true", io::empty()), Ok(vec![2]));
}

#[test]
fn differing_output_is_reported_unless_expected() {
    let message = runs("--modes interpreter,jit", "echo same; echo $1", io::empty()).unwrap_err();
    assert!(message.contains("Line 2:\n  first: \"-Xint\\n\"\n  now:   \"-Xmixed\\n\"\n"), "{message}");
    let message = runs("", "[ $1 = -Xint ] || echo more", io::empty()).unwrap_err();
    assert!(message.contains("Line 1:\n  first: the end of the output\n"), "{message}");
    assert_eq!(runs("--ignore-output --runs 1", "echo $1", io::empty()), Ok(vec![1; 3]));
    assert_eq!(runs("--ignore-lines took --runs 1", "echo took $$; echo 7", io::empty()), Ok(vec![1; 3]));
    assert!(runs("--ignore-lines took", "echo took $$; echo $1", io::empty()).unwrap_err().contains("Line 2:"));
}

#[test]
fn a_mode_among_the_java_options_is_refused() {
    let mode_option = |line: &str| launcher::mode_option(&parse(line, &[]).java_arguments);
    assert_eq!(mode_option("-ea -Xcomp Main").as_deref(), Some("-Xcomp"));
    assert!(mode_option("-XX:TieredStopAtLevel=1 Main").is_some());
    assert_eq!(mode_option("Main -Xint"), None);
}

#[test]
fn parameters_and_folders_multiply() {
    let names = |options| benchmark::all(&options).map(|all| Vec::from_iter(all.into_iter().map(|it| it.name)));
    let all = names(parse("-L a 1,2 -L b x,y -Dk={a} Main {b}", &[])).unwrap();
    assert_eq!(all, ["-Dk=1 Main x", "-Dk=1 Main y", "-Dk=2 Main x", "-Dk=2 Main y"]);
    assert!(matches!(names(parse("-L a 1 Main", &[])), Err(BenchError::UnusedParameter(_))));

    let folder = tempfile::tempdir().unwrap();
    let suite = || names(parse("-L n 1,2", &[folder.path().to_str().unwrap(), "{n}"]));
    assert!(matches!(suite(), Err(BenchError::EmptyFolder(_))));
    fs::create_dir(folder.path().join("é b")).unwrap();
    let main = "void  main (String[] a) {}\r\n";
    let skipped = format!("// bench: skip\r\n{main}");
    for (name, text) in [("A.java", main), ("é b/B.java", main), ("C.java", "// void main()"), ("D.java", &skipped)] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    assert_eq!(suite().unwrap(), ["A 1", "'é b/B' 1", "A 2", "'é b/B' 2"]);
}

#[test]
fn tables_tell_a_difference_from_noise() {
    let (columns, report) = made_up("Main", [&[2000; 6], &[98, 99, 101, 101, 103, 104], &[100; 6]]);
    let details = tables::details(&report);
    assert_eq!(details.rows[0], ["median", "2.000 s", "101.0 ms", "100.0 ms"]);
    assert_eq!(details.rows[2], ["speed-up", "", "19.80x (19.23 to 20.41)", "20.00x (20.00 to 20.00)"]);
    assert_eq!(details.rows[6], ["CPU time", "750.0 ms", "750.0 ms", "750.0 ms"]);
    assert_eq!(details.notes[1], "The difference between JIT and templates is within the noise.");
    let failed = Report::new(&Benchmark::default(), &columns, Err(BenchError::NoMain("A.java".into())));
    let summary = tables::summary(&columns, &[report, failed, made_up("Other", [&[500], &[404], &[400]]).1]);
    assert_eq!(summary.rows[0][5], "1.01x (within noise)");
    assert_eq!(summary.rows[1][1..], ["not timed"; 5]);
    assert_eq!(summary.rows[3], ["geometric mean of 2", "1.000 s", "202.0 ms", "200.0 ms", "5.00x", "1.01x"]);
}

#[test]
fn users_text_stays_text_in_every_export() {
    const NAME: &str = "=1+1,\"<b>|*é*\n&";
    let (columns, report) = made_up(NAME, [&[30, 10], &[5, 5], &[1, 1]]);
    let reports = [report];
    let text = |format| fs::read_to_string(exported(format, &columns, &reports)).unwrap();

    let json: Value = serde_json::from_str(&text("--export-json")).unwrap();
    let first = &json["results"][0];
    assert_eq!((&first["benchmark"], &first["median"], &first["max"]), (&NAME.into(), &0.02.into(), &0.03.into()));
    for key in "command mean stddev median user system min max times exit_codes parameters".split(' ') {
        assert!(!first[key].is_null(), "{key}");
    }
    let csv = text("--export-csv");
    assert!(csv.starts_with("command,mean,stddev,median,user,system,min,max,benchmark,"));
    assert_eq!(csv::Reader::from_reader(csv.as_bytes()).records().next().unwrap().unwrap()[8], format!("'{NAME}"));
    assert!(text("--export-markdown").starts_with("## =1+1,\"\\<b\\>\\|\\*é\\* \\&\n"));
    let html = text("--export-html");
    assert!(html.contains("&#60;b&#62;|*é*") && !html.contains("<b>"), "{html}");
}

#[test]
fn a_regression_is_beyond_both_the_noise_and_the_threshold() {
    let (steady, noisy): (&[u32], &[u32]) = (&[100; 6], &[70, 90, 110, 130, 150, 170]);
    let (columns, before) = made_up("Main", [steady; 3]);
    let file = exported("--export-json", &columns, &[before]);
    let baseline = Baseline::read(file.path()).unwrap();
    let (table, regressions) = baseline.compare(&[made_up("Main", [&[104; 6], noisy, &[120; 6]]).1], 5.0).unwrap();
    assert_eq!(
        Vec::from_iter(table.rows.iter().map(|row| &row[4])),
        ["within threshold", "within noise", "REGRESSION"]
    );
    assert_eq!(regressions, 1);
    assert!(matches!(baseline.compare(&[made_up("Other", [steady; 3]).1], 5.0), Err(BenchError::NothingToCompare)));
    for bad in ["", "{}", r#"{"results": [{"benchmark": "a", "column": "b", "times": []}]}"#] {
        fs::write(&file, bad).unwrap();
        assert!(Baseline::read(file.path()).is_err(), "{bad}");
    }
}
