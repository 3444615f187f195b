# shellcheck shell=bash disable=SC2034,SC2154
# Linux: Zig links against an old glibc, GCC compiles C, and qemu runs foreign programs.

arch=${target%%-*}
debian_arch=$(debian_architecture "$target")

find_cc() {
    cc=cc
    [[ $arch != "$(uname -m)" ]] || return 0
    install_packages "gcc-${arch/_/-}-linux-gnu" "libc6-dev-$debian_arch-cross"
    cc=$arch-linux-gnu-gcc
}

find_linker() {
    find_zig
    export CROSS_ZIG=$zig/zig CROSS_TRIPLE=${arch/i686/x86}-linux-gnu.$oldest_glibc
    export ZIG_GLOBAL_CACHE_DIR=$cache/zig-cache ZIG_LOCAL_CACHE_DIR=$cache/zig-cache
    linker=$toolchains/zig-cc
}

find_runner() {
    case $arch/$(uname -m) in
        "$arch/$arch") ;;
        i686/x86_64) install_packages libc6-i386 lib32gcc-s1 ;;
        *)
            install_packages qemu-user "libc6-$debian_arch-cross" "libgcc-s1-$debian_arch-cross"
            runner=("qemu-${arch/i686/i386}" -L "/usr/$arch-linux-gnu")
            ;;
    esac
}
