//! The Landlock rules: the files and ports that a program may use.

use std::{
    fs::{self, File},
    io,
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
};

use landlock::{
    ABI, Access, AccessFs, AccessNet, BitFlags, CompatLevel, Compatible, NetPort, PathBeneath,
    Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr, RulesetError, Scope,
};

use super::{Program, at};
use crate::{
    Network, SetupFailure, Step, directory::FOLDERS, layers::abi, outcome::During, protocol::Plan,
};

/// Programs and libraries. Not all of `/usr`, which also holds settings and source trees.
const SYSTEM_SOFTWARE: &[&str] = &[
    "/bin",
    "/lib",
    "/lib64",
    "/usr/bin",
    "/usr/lib",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/local/bin",
    "/usr/local/lib",
    "/usr/local/lib64",
    "/var/lib/gems",
];

/// Data that the loader, libc and interpreters read. Nothing here describes a process or a user.
const SYSTEM_DATA: &[&str] = &[
    "/usr/share",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/ssl/openssl.cnf",
    "/dev/random",
    "/dev/urandom",
    "/dev/zero",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/sys/devices/system/cpu/online",
    "/sys/devices/system/cpu/possible",
];

/// What resolving names and checking certificates takes.
const NETWORK_DATA: &[&str] = &[
    "/etc/gai.conf",
    "/etc/host.conf",
    "/etc/hosts",
    "/etc/nsswitch.conf",
    "/etc/pki/ca-trust",
    "/etc/pki/tls/certs",
    "/etc/protocols",
    "/etc/resolv.conf",
    "/etc/services",
    "/etc/ssl/certs",
];

pub fn rules(plan: &Plan, level: u32, program: &Program) -> Result<RulesetCreated, SetupFailure> {
    let version = ABI::from(level.cast_signed());
    let run = AccessFs::from_read(version);
    let read = run & !AccessFs::Execute;
    let devices = AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::IoctlDev;
    let own = AccessFs::from_all(version) & !devices;
    let directory = Path::new(&plan.directory);

    let mut rules = network_rules(plan, version).during(Step::Landlock)?;
    let mut grant = |file: &File, access: BitFlags<AccessFs>| {
        let is_folder = file.metadata().during(Step::Grants)?.is_dir();
        let access = if is_folder { access } else { access & AccessFs::from_file(version) };
        (&mut rules).add_rule(PathBeneath::new(file, access)).map(drop).during(Step::Landlock)
    };

    grant(&program.file, run)?;
    for name in FOLDERS {
        let path = directory.join(name);
        let folder = pin(&path, libc::O_NOFOLLOW | libc::O_DIRECTORY);
        grant(&folder.map_err(|error| at(&path, error)).during(Step::Directory)?, own)?;
    }
    for path in plan.readable.iter().map(Path::new) {
        let file = pin_apart_from(directory, path);
        grant(&file.map_err(|error| at(path, error)).during(Step::Grants)?, run)?;
    }

    let network_data = if plan.network == Network::Deny { &[] } else { NETWORK_DATA };
    let system = (SYSTEM_SOFTWARE.iter().map(|path| (PathBuf::from(path), run)))
        .chain(SYSTEM_DATA.iter().chain(network_data).map(|path| (path.into(), read)))
        .chain(python_site_files().map(|path| (path, read)))
        .chain([("/dev/null".into(), read | AccessFs::WriteFile)]);
    for (path, access) in system {
        match pin_apart_from(directory, &path) {
            Ok(file) => grant(&file, access)?,
            Err(error) if error.kind() == io::ErrorKind::InvalidInput => {
                return Err(at(&path, error)).during(Step::Grants);
            }
            // Systems differ in which of these they have.
            Err(_) => {}
        }
    }
    Ok(rules)
}

/// A rule set that denies every file, with the scopes and the rules for ports in place.
fn network_rules(plan: &Plan, version: ABI) -> Result<RulesetCreated, RulesetError> {
    // By default the library would silently drop what the kernel lacks.
    let mut rules = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(version))?;
    if plan.layers.landlock_has(abi::SIGNALS) {
        rules = rules.scope(Scope::Signal | Scope::AbstractUnixSocket)?;
    }
    match &plan.network {
        Network::Deny if plan.layers.landlock_has(abi::TCP) => {
            rules.handle_access(AccessNet::from_all(version))?.create()
        }
        // Landlock can only allow, so closing one port takes a rule for each of the others.
        Network::Allow { denied_tcp_ports } if !denied_tcp_ports.is_empty() => {
            let open_ports = (1..=u16::MAX).filter(|port| !denied_tcp_ports.contains(port));
            rules
                .handle_access(AccessNet::ConnectTcp)?
                .create()?
                .add_rules(open_ports.map(|port| Ok(NetPort::new(port, AccessNet::ConnectTcp))))
        }
        _ => rules.create(),
    }
}

/// Debian's Python imports `/etc/python3.N/sitecustomize.py`, and complains if it may not.
fn python_site_files() -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir("/etc").into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"python3."))
        .map(|entry| entry.path().join("sitecustomize.py"))
}

/// Refuses a folder above the run directory, as granting it would expose all other runs.
fn pin_apart_from(directory: &Path, path: &Path) -> io::Result<File> {
    let file = pin(path, 0)?;
    if file.metadata()?.is_dir() && directory.starts_with(path.canonicalize()?) {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "it holds the work root"));
    }
    Ok(file)
}

fn pin(path: &Path, flags: i32) -> io::Result<File> {
    File::options().read(true).custom_flags(libc::O_PATH | flags).open(path)
}
