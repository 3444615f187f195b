//! The programs that were made from source or IL, and their kernels.
//!
//! Dropping a record may call the driver, so that never happens under the lock.

use std::sync::Arc;

use super::cache::StandIn;
use super::program::Program;
use super::source::Source;
use crate::abi::Queries;
use crate::api::{cl, id};
use crate::driver::Route;
use crate::host::Lock;

/// What is known about a program that the application can still reach.
#[derive(Clone)]
pub struct Record {
    /// What does the program's work after a hit.
    pub stand_in: Option<Arc<StandIn>>,
    pub program: Arc<Program>,
    /// The references that the application holds.
    pub references: u32,
    pub kernels: u32,
    /// The file of `CLSHIM_DUMP` that the last build's log is still to be written to.
    pub owed_log: Option<String>,
    /// The devices of all its builds so far.
    pub built_for: Vec<usize>,
    /// Its specialisation constants, as part of a key.
    pub constants: Vec<u8>,
}

impl Record {
    pub fn build_log(&self, device: usize) -> Option<String> {
        let (subject, name) = ([self.program.handle, device], cl::CL_PROGRAM_BUILD_LOG);
        if let Some(stand_in) = &self.stand_in {
            let log = stand_in.build_info(device, name)?.ok()?;
            return Some(String::from_utf8_lossy(log.strip_suffix(&[0])?).into_owned());
        }
        let driver = self.program.driver;
        driver.ask(id::clGetProgramBuildInfo, &subject, name).text()
    }
}

#[derive(Clone, Copy)]
pub struct Kernel {
    handle: usize,
    pub program: usize,
    references: u32,
}

/// Both lists are in the order of their handles.
struct Table {
    programs: Vec<Record>,
    kernels: Vec<Kernel>,
}

static TABLE: Lock<Table> = Lock::new(Table {
    programs: Vec::new(),
    kernels: Vec::new(),
});

impl Table {
    #[inline(never)]
    fn program(&self, handle: usize) -> Result<usize, usize> {
        (self.programs).binary_search_by_key(&handle, |record| record.program.handle)
    }

    #[inline(never)]
    fn kernel(&self, handle: usize) -> Result<usize, usize> {
        (self.kernels).binary_search_by_key(&handle, |kernel| kernel.handle)
    }
}

pub fn add_program(route: Route, context: usize, handle: usize, source: Source) {
    let Some(program) = Program::retain(route, context, handle, source) else {
        return;
    };
    let record = Record {
        stand_in: None,
        program: Arc::new(program),
        references: 1,
        kernels: 0,
        owed_log: None,
        built_for: Vec::new(),
        constants: Vec::new(),
    };
    let mut table = TABLE.lock();
    match table.program(handle) {
        Err(place) => table.programs.insert(place, record),
        // The old program was released behind the shim's back, and the shim's reference with it.
        Ok(place) => std::mem::forget(std::mem::replace(&mut table.programs[place], record)),
    }
}

pub fn find(program: usize) -> Option<Record> {
    let table = TABLE.lock();
    table.programs.get(table.program(program).ok()?).cloned()
}

/// `change` runs under the lock.
pub fn change(program: usize, change: &mut dyn FnMut(&mut Record)) {
    let mut table = TABLE.lock();
    if let Ok(place) = table.program(program) {
        change(&mut table.programs[place]);
    }
}

pub fn stand_in(program: usize) -> Option<Arc<StandIn>> {
    let table = TABLE.lock();
    table.programs[table.program(program).ok()?]
        .stand_in
        .clone()
}

pub fn set_stand_in(program: usize, mut stand_in: Option<Arc<StandIn>>) {
    change(program, &mut |record| {
        std::mem::swap(&mut record.stand_in, &mut stand_in)
    });
}

/// How many of the context's references are those of stand-ins.
pub fn stand_ins_holding(context: usize) -> u32 {
    let holds = |record: &&Record| {
        let stand_in = record.stand_in.as_ref();
        record.program.context == context && stand_in.is_some_and(|it| it.binary.holds_context)
    };
    TABLE.lock().programs.iter().filter(holds).count() as u32
}

pub fn add_kernel(handle: usize, program: usize) {
    let mut table = TABLE.lock();
    if let (Ok(owner), Err(place)) = (table.program(program), table.kernel(handle)) {
        table.programs[owner].kernels += 1;
        let kernel = Kernel {
            handle,
            program,
            references: 1,
        };
        table.kernels.insert(place, kernel);
    }
}

pub fn find_kernel(handle: usize) -> Option<Kernel> {
    let table = TABLE.lock();
    table.kernels.get(table.kernel(handle).ok()?).copied()
}

/// Counts a new reference to a program or a kernel.
pub fn retain(handle: usize) {
    let mut table = TABLE.lock();
    if let Ok(place) = table.kernel(handle) {
        table.kernels[place].references += 1;
    } else if let Ok(place) = table.program(handle) {
        table.programs[place].references += 1;
    }
}

/// Counts a release of a program or a kernel. Gives the record of a program that is now out of reach.
pub fn release(handle: usize) -> Option<Record> {
    let table = &mut *TABLE.lock();
    let place = match table.kernel(handle) {
        Ok(place) if table.kernels[place].references > 1 => {
            table.kernels[place].references -= 1;
            return None;
        }
        Ok(place) => {
            let kernel = table.kernels.remove(place);
            let owner = table.program(kernel.program).ok()?;
            let kernels = &mut table.programs[owner].kernels;
            *kernels = kernels.saturating_sub(1);
            owner
        }
        Err(_) => {
            let place = table.program(handle).ok()?;
            let references = &mut table.programs[place].references;
            *references = references.saturating_sub(1);
            place
        }
    };
    let record = &table.programs[place];
    (record.references == 0 && record.kernels == 0).then(|| table.programs.remove(place))
}
