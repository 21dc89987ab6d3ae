//! Built-ins written in JavaScript.
//!
//! Each file is the body of a strict function that returns its exports. It is lowered once in a process, on first
//! use, and its frames are hidden from users. A free name that starts with `$` is a member of `id::INTRINSICS`.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use crate::load;
use crate::source::Goal;
use crate::trace::{LoadedUnit, UnitOrigin};

pub struct Prelude {
    source: &'static str,
    /// Its variables or exports change after it has loaded.
    pub has_state: bool,
    lowered: OnceLock<LoadedUnit>,
}

impl Prelude {
    pub const fn new(source: &'static str) -> Self {
        Self { source, has_state: false, lowered: OnceLock::new() }
    }

    pub const fn with_state(source: &'static str) -> Self {
        Self { source, has_state: true, lowered: OnceLock::new() }
    }

    pub fn unit(&self) -> LoadedUnit {
        let lower = || {
            let code = load::snippet(self.source, Goal::BuiltIn).expect("built-in JavaScript parses");
            LoadedUnit { code, origin: UnitOrigin::BuiltIn, text: Arc::from("") }
        };
        self.lowered.get_or_init(lower).clone()
    }
}

impl Hash for Prelude {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.source.len().hash(hasher);
    }
}
