//! The shim's own log, which `CLSHIM_LOG` filters.

use log::{Log, Metadata, Record};

use super::{environment, say, settings};

/// env_logger only filters: its own writer would take a lock that a fork can leave held.
struct Logger(env_logger::Logger);

impl Log for Logger {
    fn enabled(&self, metadata: &Metadata) -> bool {
        self.0.enabled(metadata)
    }

    fn log(&self, record: &Record) {
        if self.0.matches(record) {
            say!(
                "{}: {}",
                record.level().as_str().to_ascii_lowercase(),
                record.args()
            );
        }
    }

    fn flush(&self) {}
}

pub fn start() {
    for complaint in environment::complaints() {
        say!("{complaint}");
    }
    if let Some(filter) = &settings().log {
        let filter = filter.0.replace("clshim", env!("CARGO_CRATE_NAME"));
        let logger = env_logger::Builder::new().parse_filters(&filter).build();
        log::set_max_level(logger.filter());
        // Only a Rust program that links the static library can have set another.
        let _ = log::set_logger(Box::leak(Box::new(Logger(logger))));
    }
}
