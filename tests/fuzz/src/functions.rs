//! Compares generated functions on the device and on the host.

use std::collections::BTreeSet;

use fastrand::Rng;
use typecl::{Buffer, Error};
use typecl_tests::{HostPanic, device, host_panic};

use crate::data::{Data, Flavour, Output, Seen};
use crate::programs::listing;
use crate::{Tally, panic_difference, report};

/// Every launch has this many work items, so that the driver builds one variant of the kernel.
const INPUTS: usize = 48;
/// The choice of a work item that calls no function.
const IDLE: u32 = u32::MAX;

type Function = fn(&Data, &mut Data, &mut Seen) -> Option<u64>;
type Launch = fn(&Buffer<u32>, &Buffer<Data>, &mut Buffer<Output>) -> typecl::Result<()>;

/// The functions of one seed, and a kernel that calls the one that each work item chooses.
pub struct Module {
    pub seed: u64,
    pub functions: &'static [Function],
    pub launch: Launch,
}

struct Case {
    input: Data,
    before: Output,
    after: Output,
    panic: Option<HostPanic>,
}

impl Case {
    fn on_host(function: Function, random: &mut Rng, flavour: Flavour) -> Self {
        let input = Data::sample(random, flavour);
        let before = Output {
            state: Data::sample(random, flavour),
            seen: Seen::default(),
            returned: [0; 2],
        };
        let mut after = before;
        let panic = host_panic(|| {
            let returned = function(&input, &mut after.state, &mut after.seen);
            after.returned = returned.map_or([2, 0], |value| [1, value]);
        });
        Self {
            input,
            before,
            after,
            panic,
        }
    }

    fn failure(&self, difference: &str) -> String {
        let (input, state) = (self.input, self.before.state);
        format!("{difference}\ninput = {input:?}\nstate = {state:?}")
    }
}

impl Module {
    pub fn check(&self) -> Tally {
        let mut tally = Tally::default();
        let mut random = Rng::with_seed(self.seed);
        // A kernel that cannot be built fails all its functions, but is reported once.
        let built = self.run(
            &[Case::on_host(|_, _, _| None, &mut random, Flavour::Tame)],
            0,
            |_| false,
        );
        if let Err(error) = built {
            tally.functions = self.functions.len();
            tally.failed_functions = self.functions.len();
            report(self.seed, &error.to_string());
            return tally;
        }
        for (index, &function) in self.functions.iter().enumerate() {
            let flavours = [Flavour::Tame, Flavour::Edges, Flavour::Wild]
                .into_iter()
                .cycle();
            let cases = flavours
                .take(INPUTS)
                .map(|it| Case::on_host(function, &mut random, it));
            let cases = Vec::from_iter(cases);
            tally.functions += 1;
            if let Err(failure) = self.compare(index, &cases, &mut tally) {
                tally.failed_functions += 1;
                let source = self.source(&format!("function_{index}"));
                report(self.seed, &format!("{failure}\n{source}"));
            }
        }
        tally
    }

    /// A function's source, and that of the helpers that it calls.
    fn source(&self, name: &str) -> String {
        let text = listing(&format!("seed_{}", self.seed), &format!("fn {name}("));
        let words = text.split(|it: char| !it.is_alphanumeric());
        let helpers =
            BTreeSet::from_iter(words.filter(|it| it.starts_with("helper") && *it != name));
        String::from_iter(helpers.into_iter().map(|it| self.source(it))) + &text
    }

    /// Runs function `index` for the chosen cases.
    fn run(
        &self,
        cases: &[Case],
        index: usize,
        is_chosen: impl Fn(usize) -> bool,
    ) -> typecl::Result<Vec<Output>> {
        let device = device();
        let cases = cases.iter().cycle().take(INPUTS);
        let choices = (0..INPUTS).map(|at| if is_chosen(at) { index as u32 } else { IDLE });
        let choices = device.upload(&Vec::from_iter(choices))?;
        let inputs = device.upload(&Vec::from_iter(cases.clone().map(|it| it.input)))?;
        let mut outputs = device.upload(&Vec::from_iter(cases.map(|it| it.before)))?;
        (self.launch)(&choices, &inputs, &mut outputs)?;
        outputs.to_vec()
    }

    fn compare(&self, index: usize, cases: &[Case], tally: &mut Tally) -> Result<(), String> {
        let outputs = match self.run(cases, index, |at| cases[at].panic.is_none()) {
            Ok(outputs) => outputs,
            Err(Error::Panic(panic)) => {
                return Err(cases[panic.id()[0]].failure(&panic_difference(&panic, None).unwrap()));
            }
            Err(error) => return Err(error.to_string()),
        };
        for (at, (case, output)) in cases.iter().zip(outputs).enumerate() {
            let difference = match &case.panic {
                None => {
                    tally.results += 1;
                    output.difference(&case.after)
                }
                Some(expected) => {
                    tally.panics += 1;
                    match self.run(cases, index, |other| other == at) {
                        Err(Error::Panic(found)) => panic_difference(&found, Some(expected)),
                        Err(error) => Some(error.to_string()),
                        Ok(_) => Some(format!("only the host panics: {expected:?}")),
                    }
                }
            };
            if let Some(difference) = difference {
                return Err(case.failure(&difference));
            }
        }
        Ok(())
    }
}
