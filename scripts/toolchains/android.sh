# shellcheck shell=bash disable=SC2034,SC2154
# Android: the NDK where there is one. Otherwise Clang and the Rust toolchain's lld, over stub
# libraries made from android/imports.txt, our own start-up code and LLVM's unwinder.

arch=${target%%-*}
clang_triple=${target/armv7/armv7a}$android_api_level

# Prints the NDK's compiler for the target, or nothing.
ndk_cc() {
    local sdk=${ANDROID_HOME:-${ANDROID_SDK_ROOT-}} ndk=${ANDROID_NDK_HOME:-${ANDROID_NDK_ROOT-}}
    if [[ -z $ndk && -d $sdk/ndk ]]; then ndk=$(printf '%s\n' "$sdk"/ndk/* | sort -V | tail -n 1); fi
    [[ -n $ndk ]] || return 0
    compgen -G "$ndk/toolchains/llvm/prebuilt/*/bin/$clang_triple-clang" || die "the NDK in $ndk has no $clang_triple-clang"
}

make_stubs() {
    local library libraries
    mapfile -t libraries < <(sed -n 's/^\[\(.*\)\]$/\1/p' "$toolchains/android/imports.txt")
    for library in "${libraries[@]}"; do
        awk -v section="[$library]" '
            /^\[/ { inside = $0 == section; next }
            inside && !/^#/ { for (i = 1; i <= NF; i++) print (sub(/^&/, "", $i) ? "void *" $i ";" : "void " $i "(void) {}") }
        ' "$toolchains/android/imports.txt" |
            clang --target="$clang_triple" --ld-path="$CROSS_LLD/ld.lld" -w -fno-builtin -fno-unwind-tables -fPIC \
                -nostdlib -shared -x c - -Wl,-soname,"$library" -o "$library"
    done
}

# The unwinder uses only calls whose types musl and bionic share, so musl's headers stand in.
make_runtime() {
    local source=$zig/lib/libunwind headers=$zig/lib/libc/include
    local compile=(clang --target="$clang_triple" -meabi gnu -c -O2 -fPIC -fvisibility=hidden -ffunction-sections -funwind-tables)
    "${compile[@]}" -w -fno-exceptions -fno-rtti -nostdlibinc -I "$source/include" \
        -isystem "$headers/${arch/armv7/arm}-linux-musl" -isystem "$headers/generic-musl" -isystem "$headers/any-linux-any" \
        -DNDEBUG -D__errno_location=__errno -D_LIBUNWIND_{IS_NATIVE_ONLY,HIDE_SYMBOLS,NO_HEAP,HAS_NO_THREADS} -D_GNU_SOURCE -U__ANDROID__ \
        "$source"/src/{libunwind.cpp,Unwind-EHABI.cpp,UnwindLevel1{,-gcc-ext}.c,UnwindRegisters{Save,Restore}.S}
    "${compile[@]}" "$toolchains/android/nonshared.c"
    ar rcs libunwind.a ./*nwind*.o
    ar rcs libnonshared.a nonshared.o
    rm ./*.o
    "${compile[@]}" "$toolchains/android/start.c"
}

# A folder name that changes with the files it is made from, since checkouts share the cache.
folder_for() { echo "$cache/android/$arch-$1-$(cat "${@:2}" | cksum | cut -d' ' -f1)"; }

find_cc() {
    cc=$(ndk_cc)
    [[ -z $cc ]] || return 0
    install_packages clang binutils
    find_zig
    CROSS_LLD=$(lld_folder)
    CROSS_STUBS=$(folder_for stubs "$toolchains"/android{.sh,/imports.txt})
    CROSS_RUNTIME=$(folder_for runtime "$toolchains"/android{.sh,/*.c})
    export CROSS_TRIPLE=$clang_triple CROSS_LLD CROSS_STUBS CROSS_RUNTIME
    once "$CROSS_STUBS" make_stubs
    once "$CROSS_RUNTIME" make_runtime
    cc=$toolchains/android/cc
}

find_linker() {
    linker=$cc
    rustflags+=("-Clink-arg=-Wl,-z,max-page-size=16384")
}

# Android's linker is in no package, so the caller names a folder that has system/bin and system/lib*.
find_runner() {
    [[ -d ${ANDROID_SYSTEM_ROOT-}/system/bin ]] || die "set ANDROID_SYSTEM_ROOT to a folder that holds Android's system folder"
    install_packages qemu-user
    runner=("qemu-${arch/armv7/arm}" -L "$ANDROID_SYSTEM_ROOT")
}
