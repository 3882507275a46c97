//! One writer at a time.
//!
//! The lock belongs to an open file description: the kernel drops it when its holder dies, it
//! also keeps out other threads of the same process, and it can be tested without being taken.

use std::fs::File;

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, fcntl};
use nix::libc;

use super::{Error, Folder, IoContext, Result};

/// Held until it is dropped.
#[derive(Debug)]
pub(crate) struct Lock(#[expect(dead_code, reason = "closing it unlocks")] File);

impl Lock {
    pub(crate) fn take(folder: &Folder) -> Result<Lock> {
        let path = folder.lock();
        let file = File::options().append(true).create(true).open(&path).context("open", &path)?;
        match fcntl(&file, FcntlArg::F_OFD_SETLK(&whole_file())) {
            Ok(_) => Ok(Lock(file)),
            Err(Errno::EAGAIN | Errno::EACCES) => Err(Error::Busy(folder.path().into())),
            Err(errno) => Err(errno.into()).context("lock", &path),
        }
    }

    pub(crate) fn is_held(folder: &Folder) -> bool {
        let mut probe = whole_file();
        File::open(folder.lock())
            .is_ok_and(|file| fcntl(&file, FcntlArg::F_OFD_GETLK(&mut probe)).is_ok())
            && probe.l_type != libc::F_UNLCK as _
    }
}

fn whole_file() -> libc::flock {
    libc::flock {
        l_type: libc::F_WRLCK as _,
        l_whence: libc::SEEK_SET as _,
        l_start: 0,
        l_len: 0,
        l_pid: 0,
    }
}
