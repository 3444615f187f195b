# shellcheck shell=bash disable=SC2034,SC2154
# macOS without Apple's SDK: Clang and the Rust toolchain's lld, over Zig's headers and libSystem stub.

export MACOSX_DEPLOYMENT_TARGET=11.0

make_sdk() {
    local library
    mkdir -p usr/lib
    ln -s "$zig/lib/libc/include/any-macos-any" usr/include
    # On macOS these are all part of libSystem, but for libiconv, which is named and never called.
    for library in System c m iconv; do ln -s "$zig/lib/libc/darwin/libSystem.tbd" "usr/lib/lib$library.tbd"; done
}

find_cc() {
    install_packages clang
    find_zig
    export SDKROOT=$cache/MacOSX.sdk
    once "$SDKROOT" make_sdk
    CROSS_LLD=$(lld_folder)
    export CROSS_LLD
    cc=$toolchains/macos-cc
}

find_linker() { linker=$cc; }

find_runner() { die "macOS programs cannot run on this host"; }
