# shellcheck shell=bash disable=SC2154
# The Rust standard library for $target.

# Uses rustup's build where it is installed. Otherwise compiles one into a sysroot that every
# checkout and profile shares, which -Zbuild-std would not do.
find_std() {
    [[ ! -d $(rustc --print target-libdir --target "$target") ]] || return 0
    local version library sysroot
    version=$(rustc --version | cut -d' ' -f2)
    library=$(rustc --print sysroot)/lib/rustlib/src/rust/library
    if ! command -v micromamba >/dev/null && command -v rustup >/dev/null; then
        rustup target add "$target" >&2
        return
    fi
    if [[ ! -d $library ]]; then
        once "$cache/rust-src-$version" conda_package "$cache/rust-src-$version/package" "rust-src=$version"
        library=$cache/rust-src-$version/package/lib/rustlib/src/rust/library
    fi
    sysroot=$cache/std-$version/$target
    once "$sysroot" build_std "$library"
    rustflags+=(--sysroot "$sysroot")
}

build_std() {
    local library=$1 out=lib/rustlib/$target/lib object
    export RUSTC_BOOTSTRAP=1
    env -u CARGO_ENCODED_RUSTFLAGS RUSTFLAGS='-Zforce-unstable-if-unmarked -Cmetadata=std --cap-lints=allow' \
        CARGO_PROFILE_DIST_DEBUG=0 \
        cargo rustc --quiet --locked --manifest-path "$library/Cargo.toml" --package std --crate-type rlib \
        --features backtrace,panic-unwind --profile dist --target "$target" --target-dir build
    mkdir -p "$out"
    mv "build/$target"/dist/deps/*.{rlib,rmeta} "$out"
    rm -r build
    # rustc looks for its linker in the sysroot.
    mkdir -p "lib/rustlib/$(host_target)"
    ln -s "$(dirname "$(lld_folder)")" "lib/rustlib/$(host_target)/bin"
    if [[ $target == *-windows-gnu ]]; then
        for object in rsbegin rsend; do
            rustc --target "$target" --emit obj -O -o "$out/$object.o" "$library/rtstartup/$object.rs"
        done
    fi
}
