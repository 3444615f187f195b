# shellcheck shell=bash disable=SC2034
# What the build scripts share: the targets, the toolchain cache and package installation.

# shellcheck source=scripts/packages.sh
source "$(dirname "${BASH_SOURCE[0]}")/../packages.sh"

android_targets=(aarch64-linux-android armv7-linux-androideabi x86_64-linux-android)
targets=(
    x86_64-unknown-linux-gnu aarch64-unknown-linux-gnu i686-unknown-linux-gnu
    "${android_targets[@]}"
    x86_64-pc-windows-gnu i686-pc-windows-gnu
    aarch64-apple-darwin
)
oldest_glibc=2.17
android_api_level=24
cache=${XDG_CACHE_HOME:-$HOME/.cache}/clshim-toolchains

say() { echo "${0##*/}: $*" >&2; }
die() { say "$@" && exit 1; }

host_target() { rustc --print host-tuple; }

require_target() {
    [[ " ${targets[*]} " == *" $1 "* ]] || die "unknown target '$1'; the targets are: ${targets[*]}"
}

system_of() {
    case $1 in
        *-android*) echo android ;;
        *-windows-*) echo windows ;;
        *-darwin) echo macos ;;
        *) echo linux ;;
    esac
}

debian_architecture() {
    case $1 in
        x86_64-*) echo amd64 ;;
        aarch64-*) echo arm64 ;;
        i686-*) echo i386 ;;
    esac
}

# The folder that holds the Rust toolchain's own ld.lld and ld64.lld.
lld_folder() { echo "$(rustc --print sysroot)/lib/rustlib/$(host_target)/bin/gcc-ld"; }

# once FOLDER COMMAND...: runs COMMAND in a new, empty FOLDER, unless an earlier run completed there.
# Concurrent callers wait for the first.
once() {
    local folder=$1
    shift
    [[ ! -e $folder/.complete ]] || return 0
    mkdir -p "${folder%/*}"
    (
        flock 9
        [[ ! -e $folder/.complete ]] || exit 0
        say "preparing $folder"
        rm -rf "$folder"
        mkdir "$folder"
        cd "$folder" || exit
        "$@" >&2 </dev/null 9>&-
        touch .complete
    ) 9>"$folder.lock"
}

# conda_package FOLDER SPEC: unpacks one conda-forge package, without its dependencies.
conda_package() { micromamba create --quiet --yes --no-deps --channel conda-forge --prefix "$1" "$2"; }

# python_package SPEC: unpacks one PyPI package into the working folder.
python_package() {
    python3 -m pip --version &>/dev/null || install_packages python3-pip
    PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --disable-pip-version-check --target . "$1"
}

# Sets $zig to a folder with Zig, which carries glibc's and macOS's link stubs and LLVM's unwinder.
find_zig() {
    local version=0.15.2
    once "$cache/zig-$version" python_package "ziglang==$version"
    zig=$cache/zig-$version/ziglang
}
