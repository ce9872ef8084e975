//! Values that count their drops, and panic on demand.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, PoisonError};

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

/// A kind of user code that the ECS calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    Drop,
    Clone,
    /// A `default_value`, or a kind's initialiser.
    Default,
    Hook,
    System,
    Iterator,
}

#[derive(Default)]
struct Book {
    /// How often each token has been dropped.
    drops: Vec<u32>,
    /// Where to panic, and after how many harmless visits.
    fuse: Option<(Site, usize)>,
}

/// Never freed, so that even a token that is dropped twice finds its book.
static BOOKS: Mutex<Vec<Book>> = Mutex::new(Vec::new());

thread_local!(static CURRENT: Cell<usize> = const { Cell::new(usize::MAX) });

/// The record of one test's tokens.
#[derive(Clone, Copy)]
pub struct Ledger(usize);

impl Ledger {
    /// Starts the record for the tokens that this thread makes from now on.
    pub fn open() -> Self {
        let mut books = BOOKS.lock().unwrap_or_else(PoisonError::into_inner);
        CURRENT.set(books.len());
        books.push(Book::default());
        Self::current()
    }

    pub fn current() -> Self {
        Self(CURRENT.get())
    }

    fn with<R>(self, job: impl FnOnce(&mut Book) -> R) -> R {
        job(&mut BOOKS.lock().unwrap_or_else(PoisonError::into_inner)[self.0])
    }

    pub fn token(self) -> Token {
        let serial = self.with(|book| {
            book.drops.push(0);
            book.drops.len() - 1
        });
        Token(Opt::Some((self, serial, Box::new(serial))))
    }

    /// Makes `site` panic once, after `delay` harmless visits.
    pub fn arm(self, site: Site, delay: usize) {
        self.with(|book| book.fuse = Some((site, delay)));
    }

    /// Says whether the panic had gone off.
    pub fn disarm(self) -> bool {
        self.with(|book| book.fuse.take().is_none())
    }

    pub fn visit(self, site: Site) {
        let is_due = self.with(|book| match &mut book.fuse {
            Some((armed, 0)) if *armed == site => book.fuse.take().is_some(),
            Some((armed, delay)) if *armed == site => {
                *delay -= 1;
                false
            }
            _ => false,
        });
        if is_due {
            // Unlike `panic!`, this prints nothing.
            panic::resume_unwind(Box::new("on demand"));
        }
    }

    /// The serials of the tokens that have not been dropped, in order.
    #[track_caller]
    pub fn live(self) -> Vec<usize> {
        let drops = self.with(|book| book.drops.clone());
        assert!(drops.iter().all(|&count| count <= 1), "a token was dropped twice: {drops:?}");
        (0..drops.len()).filter(|&serial| drops[serial] == 0).collect()
    }

    /// Checks that every token was dropped exactly once.
    #[track_caller]
    pub fn assert_settled(self) {
        assert_eq!(self.live(), [0; 0], "tokens leaked");
    }
}

/// Its zero belongs to no ledger. The box gives a sanitiser something to watch.
#[derive(Zeroable)]
pub struct Token(Opt<(Ledger, usize, Box<usize>)>);

impl Token {
    pub fn serial(&self) -> Option<usize> {
        self.0.as_ref().map(|(_, _, boxed)| **boxed)
    }
}

impl Clone for Token {
    fn clone(&self) -> Self {
        let Opt::Some((ledger, ..)) = self.0 else { return Self::zeroed() };
        ledger.visit(Site::Clone);
        ledger.token()
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        if let Opt::Some((ledger, serial, _)) = self.0 {
            ledger.with(|book| book.drops[serial] += 1);
            ledger.visit(Site::Drop);
        }
    }
}

/// A new token of this thread's ledger.
pub fn token() -> Token {
    Ledger::current().token()
}

/// The message of the panic that `job` must raise.
#[track_caller]
pub fn panic_of<R>(job: impl FnOnce() -> R) -> String {
    let Err(payload) = panic::catch_unwind(AssertUnwindSafe(job)) else {
        panic!("there was no panic");
    };
    let literal = payload.downcast_ref::<&str>().map(|text| text.to_string());
    literal.or_else(|| payload.downcast_ref().cloned()).unwrap_or_default()
}
