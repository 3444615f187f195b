//! Where files go when a setting is switched on and names no place.

use std::path::PathBuf;

use super::environment;

/// The folder `name` among the shim's own, which need not exist yet. `None` if the user has no cache folder.
pub fn default_for(name: &str) -> Option<PathBuf> {
    #[cfg(target_os = "android")]
    if super::android::process().is_app {
        return Some(super::android::app_cache()?.join("clshim").join(name));
    }
    clshim_cache::default_folder(name, &environment::variable)
}
