//! The browser's globals.

use crate::builtins::{Hosts, Member, Table, id};

pub static TABLES: &[Table] = &[Table::extend(
    id::GLOBAL,
    &[Member::On(Hosts::BROWSER, &[Member::Object("window", id::GLOBAL), Member::Object("self", id::GLOBAL)])],
)];
