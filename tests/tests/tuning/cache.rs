//! A second process builds nothing from source, and no state of the cache changes a result.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, SystemTime};
use std::{env, thread};

use tempfile::{TempDir, tempdir};
use typecl::prelude::*;
use typecl_tests::{Child, device};

use crate::driver::{self, SOURCE_BUILDS};

#[kernel]
fn scale<const FACTOR: u32>(id: Id<1>, data: &mut [u32]) {
    data[id.x()] *= FACTOR;
}

/// A program that checks one launch and prints its source builds. `TROUBLE` says what goes wrong.
fn program() -> Child {
    Child::new(|| {
        let trouble = env::var("TROUBLE").unwrap_or_default();
        let device = device();
        driver::REFUSES_BINARIES.store(trouble == "refused", SeqCst);
        driver::IS_NEWER.store(trouble == "newer driver", SeqCst);
        driver::FILLS_DISK.store(trouble == "full" || trouble == "killed", SeqCst);
        driver::DIES_OF_IT.store(trouble == "killed", SeqCst);
        let mut data = device.upload(&[1, 2, 3]).unwrap();
        let (launched, factor) = match &*trouble {
            "other source" => (scale::launch::<5>(&device, 3, &mut data), 5),
            _ => (scale::launch::<3>(&device, 3, &mut data), 3),
        };
        match launched {
            Ok(()) => assert_eq!(data.to_vec().unwrap(), [factor, 2 * factor, 3 * factor]),
            Err(error) => println!("error: {error}"),
        }
        println!("builds: {}", SOURCE_BUILDS.load(SeqCst));
    })
}

fn with_cache() -> (Child, TempDir) {
    let (mut program, folder) = (program(), tempdir().unwrap());
    program.env("TYPECL_CACHE", folder.path());
    (program, folder)
}

#[track_caller]
fn builds(program: &mut Child, trouble: &str) -> usize {
    let output = program.env("TROUBLE", trouble).run().stdout;
    assert!(!output.contains("error: "), "{output}");
    output
        .split_once("builds: ")
        .unwrap()
        .1
        .trim()
        .parse()
        .unwrap()
}

fn files(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    Vec::from_iter(fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()))
}

fn only_file(folder: impl AsRef<Path>) -> PathBuf {
    let [file] = files(folder).try_into().unwrap();
    file
}

#[test]
fn a_second_process_builds_nothing_unless_the_source_or_the_driver_changed() {
    let (mut program, _folder) = with_cache();
    let runs = [
        "",
        "",
        "other source",
        "newer driver",
        "refused",
        "other source",
        "",
    ];
    assert_eq!(
        runs.map(|it| builds(&mut program, it)),
        [1, 0, 1, 1, 1, 0, 0]
    );
}

#[test]
fn a_spoilt_entry_is_replaced() {
    let (mut program, folder) = with_cache();
    builds(&mut program, "other source");
    let other = fs::read(only_file(&folder)).unwrap();
    fs::remove_file(only_file(&folder)).unwrap();
    builds(&mut program, "");
    let file = only_file(&folder);
    let whole = fs::read(&file).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() - 40] ^= 4;
    for spoilt in [&[], &whole[..whole.len() - 1], &flipped, &other] {
        fs::write(&file, spoilt).unwrap();
        assert_eq!(builds(&mut program, ""), 1);
    }
    assert_eq!(builds(&mut program, ""), 0);
}

#[test]
fn the_default_folder_is_private_and_an_entry_that_others_can_write_is_not_trusted() {
    let (mut program, home) = (program(), tempdir().unwrap());
    program
        .env_remove("TYPECL_CACHE")
        .env("XDG_CACHE_HOME", home.path());
    builds(&mut program, "");
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    let folder = home.path().join("typecl");
    let file = only_file(&folder);
    assert_eq!((mode(&folder), mode(&file)), (0o700, 0o600));
    fs::set_permissions(&file, Permissions::from_mode(0o666)).unwrap();
    assert_eq!(builds(&mut program, ""), 1);
    assert_eq!(mode(&file), 0o600);

    fs::remove_dir_all(&folder).unwrap();
    program.env("TYPECL_CACHE", "off");
    assert_eq!([builds(&mut program, ""), builds(&mut program, "")], [1, 1]);
    assert!(!folder.exists());
}

#[test]
fn a_disk_that_takes_nothing_changes_no_result() {
    let (mut program, folder) = with_cache();
    assert_eq!(builds(&mut program, "full"), 1);
    assert_eq!(files(&folder), [] as [PathBuf; 0]);

    builds(&mut program, "");
    fs::set_permissions(&folder, Permissions::from_mode(0o500)).unwrap();
    assert_eq!(
        [
            builds(&mut program, ""),
            builds(&mut program, "other source")
        ],
        [0, 1]
    );
    fs::set_permissions(&folder, Permissions::from_mode(0o700)).unwrap();

    // Permissions do not stop root, but nobody can make a folder in a file.
    program.env("TYPECL_CACHE", files(&folder)[0].join("folder"));
    assert_eq!(builds(&mut program, ""), 1);
}

#[test]
fn a_process_that_is_killed_as_it_writes_leaves_no_entry() {
    let (mut program, folder) = with_cache();
    let status = program.env("TROUBLE", "killed").status();
    assert_eq!(status.signal(), Some(driver::SIGXFSZ));
    let draft = only_file(&folder);
    assert_eq!([builds(&mut program, ""), builds(&mut program, "")], [1, 0]);
    assert_eq!(
        (files(&folder).len(), fs::read(draft).unwrap().len()),
        (2, 100)
    );
}

#[test]
fn eight_processes_race_for_one_entry() {
    let mut programs = [(); 8].map(|()| program());
    let folder = tempdir().unwrap();
    let mut race = || {
        thread::scope(|scope| {
            let runs = programs.each_mut().map(|program| {
                scope.spawn(|| builds(program.env("TYPECL_CACHE", folder.path()), ""))
            });
            runs.into_iter()
                .map(|run| run.join().unwrap())
                .sum::<usize>()
        })
    };
    assert!(race() >= 1);
    assert_eq!(race(), 0);
    assert_eq!(files(&folder).len(), 1);
}

#[test]
fn the_entries_used_longest_ago_make_room_and_other_files_stay() {
    let (mut program, folder) = with_cache();
    program.env("TYPECL_CACHE_MIB", "8");
    let plant = |name: &str, hours: u64| {
        let file = File::create(folder.path().join(name)).unwrap();
        file.set_len(4 << 20).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(3600 * hours))
            .unwrap();
        folder.path().join(name)
    };
    let planted = [
        plant("notes.txt", 3),
        plant("a.typecl-cache", 2),
        plant("b.typecl-cache", 1),
    ];
    assert_eq!([builds(&mut program, ""), builds(&mut program, "")], [1, 0]);
    assert_eq!(planted.map(|it| it.exists()), [true, false, true]);
}

#[test]
fn a_setting_that_makes_no_sense_is_named() {
    let (mut program, _folder) = with_cache();
    let output = program.env("TYPECL_CACHE_MIB", "1G").run().stdout;
    assert!(output.contains(r#"TYPECL_CACHE_MIB is "1G", but must be a whole number"#));
    let output = program.env("TYPECL_CACHE", "0").run().stdout;
    assert!(output.contains(r#"TYPECL_CACHE is "0", but must be `off` or the absolute path"#));
}
