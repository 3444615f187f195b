# shellcheck shell=bash disable=SC2034,SC2154
# Linux: GCC and lld link against Zig's stubs of an old glibc, and qemu runs foreign programs.

arch=${target%%-*}
debian_arch=$(debian_architecture "$target")

find_cc() {
    cc=cc
    [[ $arch != "$(uname -m)" ]] || return 0
    install_packages "gcc-${arch/_/-}-linux-gnu" "libc6-dev-$debian_arch-cross"
    cc=$arch-linux-gnu-gcc
}

# Zig makes these files whenever it links. It can't link the library itself, as it refuses some of lld's options.
# GCC's unwinder needs a new glibc, so LLVM's takes its names.
make_old_glibc() {
    local library
    echo 'int main(void) { return 0; }' >empty.c
    ZIG_GLOBAL_CACHE_DIR=$PWD/zig ZIG_LOCAL_CACHE_DIR=$PWD/zig \
        "$zig/zig" cc -target "${arch/i686/x86}-linux-gnu.$oldest_glibc" -O2 -s -fPIE -pie empty.c -lunwind -o zig/empty
    cp zig/o/*/{Scrt1.o,lib*.so.[0-9],libc_nonshared.a,libunwind.a} .
    rm -r zig empty.c
    for library in lib*.so.[0-9]; do echo "INPUT($library)" >"${library%.*}"; done
    echo 'GROUP(libc.so.6 libc_nonshared.a AS_NEEDED(-lld))' >libc.so
    mv libunwind.a libgcc_eh.a
    echo 'INPUT(-lgcc_eh)' >libgcc_s.so
}

find_linker() {
    local glibc=$cache/glibc-$oldest_glibc-$arch
    find_zig
    once "$glibc" make_old_glibc
    linker=$cc
    rustflags+=("-Clink-arg=-B$glibc" "-Clink-arg=-B$(lld_folder)" -Clink-arg=-fuse-ld=lld)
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
