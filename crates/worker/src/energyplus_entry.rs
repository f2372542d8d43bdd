//! The `energyplus` program for engines that come as a library: this executable, started again
//! inside the sandbox, loads the library and hands it the command line.

use std::ffi::{CString, OsString, c_char, c_int, c_void};
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::{env, process};

use bem_sandbox::Command;

const MARKER: &str = "--bem-energyplus";

pub(crate) fn command(library: &Path) -> Command {
    Command::current_exe().arg(MARKER).arg(library)
}

pub(crate) fn enter_if_asked() {
    let mut arguments = env::args_os().skip(1);
    let (Some(_), Some(library)) =
        (arguments.next().filter(|first| first == MARKER), arguments.next())
    else {
        return;
    };
    process::exit(simulate(library, arguments).unwrap_or_else(|error| {
        eprintln!("EnergyPlus could not be loaded (it needs glibc 2.34): {error:#}");
        127
    }));
}

#[allow(unsafe_code, reason = "the engine is a C library")]
fn simulate(library: OsString, arguments: impl Iterator<Item = OsString>) -> anyhow::Result<i32> {
    let arguments = ["energyplus".into()].into_iter().chain(arguments);
    let arguments = arguments
        .map(|argument| CString::new(argument.into_vec()))
        .collect::<Result<Vec<_>, _>>()?;
    let pointers: Vec<*const c_char> = arguments.iter().map(|argument| argument.as_ptr()).collect();
    // SAFETY: the signatures are those of the engine's `state.h` and `runtime.h`, and the arguments
    // outlive the call. The library is never unloaded, and this process does nothing else.
    unsafe {
        let library = std::mem::ManuallyDrop::new(libloading::Library::new(library)?);
        let state_new = library.get::<unsafe extern "C" fn() -> *mut c_void>(b"stateNew")?;
        let energyplus =
            library
                .get::<unsafe extern "C" fn(*mut c_void, c_int, *const *const c_char) -> c_int>(
                    b"energyplus",
                )?;
        Ok(energyplus(state_new(), pointers.len().try_into()?, pointers.as_ptr()))
    }
}
