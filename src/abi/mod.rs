//! Calling any OpenCL function, given its arguments as words.

mod invoke;
mod outcome;
mod query;

pub use generated::Calls;
pub use invoke::invoke;
pub use outcome::{Outcome, Source};
pub use query::Queries;

#[allow(dead_code, clippy::all, clippy::undocumented_unsafe_blocks)]
mod generated {
    use super::Outcome;
    use crate::api::{Arguments, id};

    include!(concat!(env!("OUT_DIR"), "/calls.rs"));
}

/// Gives `$then!` each count of parameters, as their names.
#[cfg(passes_words)]
macro_rules! for_each_arity {
    ($then:ident) => {
        $crate::abi::for_each_arity!($then [] [] a b c d e f g h i j k l m n o p q r s t);
    };
    ($then:ident [$($lists:tt)*] [$($names:ident)*] $next:ident $($rest:ident)*) => {
        $crate::abi::for_each_arity!($then [$($lists)* [$($names)*]] [$($names)* $next] $($rest)*);
    };
    ($then:ident [$($lists:tt)*] $last:tt) => {
        $then!($($lists)* $last);
    };
}
#[cfg(passes_words)]
pub(crate) use for_each_arity;
