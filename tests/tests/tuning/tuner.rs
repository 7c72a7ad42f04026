//! The tuner finds the fastest variant without changing what a program computes.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;
use std::{env, thread};

use tempfile::tempdir;
use typecl::prelude::*;
use typecl::tuning::{Inspection, Mode, inspect};
use typecl::{Error, Result};
use typecl_tests::{Child, device};

use crate::clock::{LAUNCHES, REFUSES_OTHERS, TIMED, TIMES};
use crate::driver::{HOLDS_BUILDS, IS_COMPILING, LOADS_COMPILER, SOURCE_BUILDS, SPOILS_BUILDS};

const LEN: usize = 100_003;
const SECOND: u64 = 1_000_000_000;

/// A launch that is lost, repeated or out of order changes the result.
#[kernel]
fn stir(id: Id<1>, step: u32, data: &mut [u32]) {
    data[id.x()] = data[id.x()].wrapping_mul(31).wrapping_add(step);
}

/// The same steps on a device and on the host.
struct Program {
    data: Buffer<u32>,
    expected: Vec<u32>,
    steps: u32,
}

impl Program {
    /// See [`TIMES`].
    fn new(times: [u64; 2]) -> Result<Self> {
        TIMES.get_or_init(|| times);
        let expected = Vec::from_iter(0..LEN as u32);
        Ok(Self {
            data: device().upload(&expected)?,
            expected,
            steps: 0,
        })
    }

    /// A fill comes between launches, which only the queue's order keeps apart.
    fn step(&mut self) -> Result<Inspection> {
        let (device, step) = (self.data.device().clone(), self.steps);
        self.steps += 1;
        let seen = inspect(|| stir::launch(&device, LEN, step, &mut self.data))?;
        stir::on_host(LEN, step, &mut self.expected);
        let part = step as usize % 1000 * 50;
        self.data.fill_range(part..part + 50, step)?;
        self.expected[part..part + 50].fill(step);
        let [seen] = seen.try_into().unwrap();
        Ok(seen)
    }

    fn steps(&mut self, count: usize) -> Result<Inspection> {
        (1..count).try_for_each(|_| self.step().and_then(|_| self.check()))?;
        self.step()
    }

    fn settle(&mut self) -> Result<Inspection> {
        for _ in 0..5000 {
            let seen = self.step()?;
            if seen.is_settled() {
                return self.check().map(|()| seen);
            }
            thread::sleep(Duration::from_millis(20));
        }
        panic!("it does not settle");
    }

    fn check(&self) -> Result<()> {
        assert!(self.data.to_vec()? == self.expected);
        assert_eq!(LAUNCHES.get(), self.steps as usize);
        Ok(())
    }
}

fn alone(test: impl FnOnce() -> Result<()>) -> Child {
    let mut child = Child::new(|| test().unwrap());
    child.env("TYPECL_CACHE", "off").env_remove("TYPECL_TUNING");
    child
}

#[test]
fn the_fastest_variant_wins_and_the_next_process_starts_with_it() {
    let mut child = alone(|| {
        let mut program = Program::new([10 * SECOND, 5 * SECOND])?;
        let first = program.step()?;
        if env::var_os("IS_WARM").is_some() {
            program.steps(10)?;
            assert_eq!((SOURCE_BUILDS.load(SeqCst), TIMED.get()), (0, 0));
            println!("tactic: {}", first.tactic());
            return Ok(());
        }
        assert!(!first.is_settled());
        let settled = program.settle()?;
        let trials = settled.trials();
        let seconds = |at: usize| trials[at].1.as_secs_f64().round();
        assert_eq!((trials[0].0, seconds(0)), (first.tactic(), 10.0));
        assert!((1..trials.len()).any(|at| seconds(at) == 5.0));
        assert_ne!(settled.tactic(), first.tactic());
        assert_eq!(Mode::Off.scope(|| program.step())?.tactic(), first.tactic());

        TIMED.set(0);
        assert_eq!(program.steps(10)?.tactic(), settled.tactic());
        assert_eq!(TIMED.get(), 0);
        println!("tactic: {}", settled.tactic());
        Ok(())
    });
    let folder = tempdir().unwrap();
    let tactic = |child: &mut Child| {
        child
            .run()
            .stdout
            .split_once("tactic: ")
            .unwrap()
            .1
            .to_owned()
    };
    let found = tactic(child.env("TYPECL_CACHE", folder.path()));
    assert_eq!(tactic(child.env("IS_WARM", "1")), found);
}

#[test]
fn variants_that_the_driver_refuses_to_build_or_to_run_are_passed_over() {
    alone(|| {
        let mut program = Program::new([10 * SECOND, SECOND])?;
        let first = program.step()?;
        SPOILS_BUILDS.store(true, SeqCst);
        REFUSES_OTHERS.store(true, SeqCst);
        let settled = Mode::Eager.scope(|| program.settle())?;
        assert_eq!(settled.tactic(), first.tactic());
        assert!(settled.trials().iter().any(|it| it.1 == Duration::MAX));
        Ok(())
    })
    .run();
}

#[test]
fn a_kernel_that_is_brief_or_has_hardly_run_gets_no_second_build() {
    let mut child = alone(|| {
        let nanoseconds = env::var("NANOSECONDS").unwrap().parse().unwrap();
        let seen = Program::new([nanoseconds; 2])?.steps(30)?;
        assert_eq!(seen.is_settled(), nanoseconds < 5000);
        assert_eq!((SOURCE_BUILDS.load(SeqCst), seen.trials().len()), (1, 1));
        assert!(TIMED.get() <= 3);
        Ok(())
    });
    child.env("NANOSECONDS", "2000").run();
    child.env("NANOSECONDS", "100000").run();
}

#[test]
fn a_timed_launch_reports_its_panic() {
    alone(|| {
        TIMES.get_or_init(|| [SECOND; 2]);
        let device = device();
        let mut data = device.zeros(LEN - 1)?;
        let error = Mode::Eager.scope(|| {
            stir::launch(&device, LEN, 1, &mut data)?;
            data.to_vec()
        });
        assert_eq!(TIMED.get(), 1);
        assert!(matches!(error, Err(Error::Panic(panic)) if panic.id() == [LEN - 1]));
        Ok(())
    })
    .run();
}

#[test]
fn the_environment_turns_tuning_off_or_forces_a_tactic() {
    let mut child = alone(|| {
        match Program::new([10 * SECOND, SECOND])?.steps(10) {
            Ok(seen) => println!("group: {:?}", seen.group()),
            Err(error) => println!("{error}"),
        }
        assert_eq!(TIMED.get(), 0);
        Ok(())
    });
    let mut output = |setting| child.env("TYPECL_TUNING", setting).run().stdout;
    assert!(output("OFF").contains("group: "));
    assert!(output("group=2").contains("group: [2]"));
    assert!(output("no").contains("TYPECL_TUNING is \"no\", but must be `on`"));
}

/// With so much time to its name, a kernel soon has a build under way.
fn until_a_second_build(program: &mut Program) -> Result<()> {
    for _ in 0..1000 {
        if SOURCE_BUILDS.load(SeqCst) > 1 {
            return Ok(());
        }
        program.step()?;
        thread::sleep(Duration::from_millis(10));
    }
    panic!("nothing is built");
}

#[test]
fn no_launch_waits_for_a_build_and_an_exit_during_one_is_clean() {
    alone(|| {
        let mut program = Program::new([10 * SECOND; 2])?;
        program.step()?;
        let held = HOLDS_BUILDS.lock().unwrap();
        until_a_second_build(&mut program)?;
        assert!(!program.steps(20)?.is_settled());
        program.check()?;
        drop(held);
        thread::sleep(Duration::from_millis(20));
        Ok(())
    })
    .run();
}

/// The exit comes from the test's thread, which is not the main one.
#[test]
fn an_exit_waits_for_a_compiler_that_the_driver_loads_during_a_build() {
    alone(|| {
        let mut program = Program::new([10 * SECOND; 2])?;
        program.step()?;
        let held = HOLDS_BUILDS.lock().unwrap();
        until_a_second_build(&mut program)?;
        LOADS_COMPILER.store(true, SeqCst);
        drop(held);
        while !IS_COMPILING.load(SeqCst) {
            thread::yield_now();
        }
        Ok(())
    })
    .run();
}
