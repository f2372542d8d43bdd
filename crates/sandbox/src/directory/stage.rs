//! Copies inputs into the working folder. This is safe while a program runs there.

use std::{
    fs::File,
    io::{self, Seek, Write},
};

use nix::{
    fcntl::{OFlag, openat},
    sys::stat::Mode,
    unistd::{UnlinkatFlags, unlinkat},
};

use super::{
    Directory, WORK,
    folder::{self, MAX_DEPTH},
};
use crate::{Error, lines::is_control_code};

impl Directory {
    /// Writes the file `name`, such as `measures/a/measure.rb`, with any folders that it needs.
    /// It replaces a regular file, and refuses a name that leaves the folder or meets a link.
    pub fn stage_bytes(&self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        self.stage(name, |file| file.write_all(bytes))
    }

    /// As [`Directory::stage_bytes`], with a copy of the whole of `source`.
    pub fn stage_file(&self, name: &str, mut source: &File) -> Result<(), Error> {
        self.stage(name, |file| {
            source.rewind().and_then(|()| io::copy(&mut source, file)).map(drop)
        })
    }

    fn stage(
        &self,
        name: &str,
        fill: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> Result<(), Error> {
        let (folders, leaf) = split_name(name)?;
        self.create_file(&folders, leaf).and_then(|mut file| fill(&mut file)).map_err(|error| {
            match error.kind() {
                io::ErrorKind::NotADirectory | io::ErrorKind::AlreadyExists => Error::BadName {
                    name: name.into(),
                    reason: "a link, or a file or folder of the other kind, is in the way",
                },
                _ => Error::file("write", self.working_folder().join(name), error),
            }
        })
    }

    fn create_file(&self, folders: &[&str], leaf: &str) -> io::Result<File> {
        let work = folder::open(&self.0.top, WORK.as_ref())?;
        let parent =
            folders.iter().try_fold(work, |parent, name| self.make_folder(&parent, name))?;
        // Always a new file: writing into the old one would also reach its other hard links.
        if folder::pin(&parent, leaf.as_ref())
            .and_then(|old| old.metadata())
            .is_ok_and(|old| old.is_file())
        {
            unlinkat(&parent, leaf, UnlinkatFlags::NoRemoveDir)?;
        }
        let flags = OFlag::O_WRONLY | OFlag::O_CREAT | OFlag::O_EXCL | OFlag::O_CLOEXEC;
        let file = File::from(openat(&parent, leaf, flags, Mode::S_IRUSR | Mode::S_IWUSR)?);
        self.hand_over(&file)?;
        Ok(file)
    }
}

/// Splits a relative name into its folders and its last part, if it is safe to store and show.
pub(super) fn split_name(name: &str) -> Result<(Vec<&str>, &str), Error> {
    let refuse = |reason| Err(Error::BadName { name: name.into(), reason });
    if name.len() > 1024 {
        return refuse("it is longer than 1024 bytes");
    }
    let mut parts: Vec<_> = name.split('/').filter(|part| *part != ".").collect();
    if parts.iter().any(|part| matches!(*part, "" | "..")) {
        return refuse("it must be a relative path without `..` or empty parts");
    }
    if name.chars().any(|c| c == '\\' || is_control_code(c)) {
        return refuse("it holds a backslash or a control code");
    }
    if parts.iter().any(|part| part.len() > 255) {
        return refuse("a part of it is longer than 255 bytes");
    }
    match parts.pop() {
        None => refuse("it names no file"),
        Some(_) if parts.len() > MAX_DEPTH => refuse("its folders are nested too deeply"),
        Some(leaf) => Ok((parts, leaf)),
    }
}

#[cfg(test)]
mod tests {
    use std::{
        io::Read,
        path::{Component, Path},
    };

    use proptest::prelude::*;

    use super::*;
    use crate::Limits;

    #[test]
    fn each_bound_on_a_name_is_exact() {
        let nested = |folders| "a/".repeat(folders) + "f";
        let long =
            |bytes: usize| format!("{0}/{0}/{0}/{0}/", "x".repeat(249)) + &"y".repeat(bytes - 1000);
        for (longest, too_long) in [
            (nested(MAX_DEPTH), nested(MAX_DEPTH + 1)),
            ("x".repeat(255), "x".repeat(256)),
            (long(1024), long(1025)),
        ] {
            assert!(split_name(&longest).is_ok());
            assert!(split_name(&too_long).is_err());
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_name_is_refused_or_comes_back_from_inside_the_folder(
            name in r"(\.|\.\.|/|/|a|a|b c|é|-|\\|\x00|\n){0,6}",
        ) {
            let root = tempfile::tempdir().unwrap();
            let directory = Directory::create(root.path(), None).unwrap();
            let staged = directory.stage_bytes(&name, b"content");
            let files = directory.collect(&Limits::default()).unwrap().files;

            // The standard library's reading of the path is the reference.
            let parts: Vec<_> =
                Path::new(&name).components().filter(|part| *part != Component::CurDir).collect();
            let acceptable = !parts.is_empty()
                && parts.iter().all(|part| matches!(part, Component::Normal(_)))
                && !name.contains(['\\', '\0', '\n'])
                && !name.contains("//")
                && !name.ends_with('/');
            if acceptable {
                prop_assert_eq!(files.len(), 1);
                prop_assert_eq!(Path::new(&files[0].name).components().collect::<Vec<_>>(), parts);
                let mut content = String::new();
                directory.open(&name).unwrap().read_to_string(&mut content).unwrap();
                prop_assert_eq!(content, "content");
            } else {
                prop_assert!(matches!(staged, Err(Error::BadName { .. })), "{:?}", staged);
                prop_assert!(files.is_empty());
            }
        }
    }
}
