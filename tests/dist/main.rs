//! What is shipped: the builds for each target, the SDK and the ways to install.

mod install;
mod sdk;
mod targets;
