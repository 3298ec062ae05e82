//! Items that one process leaves for another. Each appears by a rename and is claimed by a rename,
//! so it is delivered whole and once.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use crate::dirs::Dirs;
use crate::session::Session;
use crate::state::{self, Stored};

const KEPT_FOR: Duration = Duration::from_hours(30 * 24);

pub struct Mailbox {
    folder: PathBuf,
}

impl Mailbox {
    /// One that all sessions share. For one per repository, put a digest in the name.
    pub fn shared(dirs: &Dirs, name: &str) -> Result<Self> {
        Ok(Self { folder: dirs.state()?.join("mail").join(name) })
    }

    /// One that expires with the session.
    pub fn of(session: &Session, name: &str) -> Option<Self> {
        Some(Self { folder: session.file_to_write(name)? })
    }

    pub fn post<T: Stored>(&self, item: &T) -> Result<()> {
        state::remove_older(&self.archive(), KEPT_FOR);
        let name = format!("{:020}-{}.json", Timestamp::now().as_nanosecond(), std::process::id());
        state::write(&self.folder.join(name), item)
    }

    /// Takes the items that `wants` accepts, oldest first. They move to `delivered/` for 30 days.
    pub fn claim<T: Stored>(&self, mut wants: impl FnMut(&T) -> bool) -> Vec<T> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
        names.retain(|name| name.as_encoded_bytes().ends_with(b".json"));
        names.sort();
        let take = |name| {
            let (pending, archive) = (self.folder.join(&name), self.archive());
            let item = state::read(&pending).ok()?.filter(&mut wants)?;
            state::in_private_dir(&archive, || fs::rename(&pending, archive.join(&name))).ok()?;
            Some(item)
        };
        names.into_iter().filter_map(take).collect()
    }

    fn archive(&self) -> PathBuf {
        self.folder.join("delivered")
    }
}

#[cfg(test)]
mod tests {
    use serde::{Deserialize, Serialize};

    use super::*;

    #[derive(Serialize, Deserialize)]
    struct Letter {
        number: u32,
    }

    impl Stored for Letter {
        const VERSION: u32 = 1;
    }

    #[test]
    fn each_wanted_item_goes_to_one_of_many_readers() {
        let dir = tempfile::tempdir().unwrap();
        let mailbox = Mailbox { folder: dir.path().join("mail") };
        (0..40).for_each(|number| mailbox.post(&Letter { number }).unwrap());
        fs::write(dir.path().join("mail/0.json"), "{torn").unwrap();

        let claim = || mailbox.claim(|letter: &Letter| letter.number > 1);
        let taken = std::thread::scope(|scope| {
            [(); 8].map(|()| scope.spawn(claim)).map(|reader| reader.join().unwrap())
        });
        let mut numbers: Vec<_> = taken.iter().flatten().map(|letter| letter.number).collect();
        numbers.sort();
        assert_eq!(numbers, Vec::from_iter(2..40));
        let left = mailbox.claim(|_: &Letter| true);
        assert_eq!(left.iter().map(|letter| letter.number).collect::<Vec<_>>(), [0, 1]);
    }
}
