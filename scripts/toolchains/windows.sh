# shellcheck shell=bash disable=SC2034,SC2154
# Windows: MinGW compiles and links, and Wine runs programs.

arch=${target%%-*}

find_cc() {
    install_packages "gcc-mingw-w64-${arch/_/-}-win32"
    cc=$arch-w64-mingw32-gcc
}

# Rust's standard library imports ProcessPrng from a DLL that Wine 8.0 lacks, and nothing would load there.
# RtlGenRandom takes the same arguments. Its import has to come first, which only a wrapper can arrange.
make_linker() {
    printf '%s\n' 'LIBRARY advapi32.dll' EXPORTS 'ProcessPrng == SystemFunction036' >random.def
    "$arch-w64-mingw32-dlltool" --no-leading-underscore --input-def random.def --output-lib random.a
    # shellcheck disable=SC2016
    printf '#!/bin/sh\nexec %s -Wl,--whole-archive "${0%%/*}/random.a" -Wl,--no-whole-archive "$@"\n' "$cc" >gcc
    chmod +x gcc
}

find_linker() {
    once "$cache/mingw-linker-$arch" make_linker
    linker=$cache/mingw-linker-$arch/gcc
}

# Installing wine32 would bring in a second architecture of some hundred packages. Unpacking it is enough.
unpack_wine32() {
    local package apt=(apt-get -qq -o APT::Architectures::=i386 -o "Dir::State::lists=$PWD/apt/lists"
        -o "Dir::Cache=$PWD/apt" -o APT::Sandbox::User="$(id -un)")
    mkdir -p apt/{lists,archives}/partial
    "${apt[@]}" update
    "${apt[@]}" download wine32:i386 libwine:i386 libz-mingw-w64
    for package in ./*.deb; do dpkg --extract "$package" .; done
    rm -r apt ./*.deb
    cp -a /usr/share/wine usr/share/
    # What libwine's installer does: Wine loads from this folder only DLLs that carry its mark.
    local zlib=usr/lib/i386-linux-gnu/wine/i386-windows/zlib1.dll
    cp usr/i686-w64-mingw32/lib/zlib1.dll "$zlib"
    printf 'Wine builtin DLL' | dd of="$zlib" bs=32 seek=2 conv=notrunc,sync status=none
}

boot_wine() {
    "${wine_env[@]}" "$loader" wineboot.exe --init 2>boot.log || die "Wine did not start: see $PWD/boot.log"
    WINEPREFIX=$PWD "$server" --wait
}

# A caller that edits the registry names its own WINEPREFIX, which Wine creates on first use.
find_runner() {
    # Without the preloader, the heap now and then lands on an address that Wine needs, and the program never starts.
    install_packages wine wine64 wine64-preloader
    local bits=64 loader=/usr/lib/wine/wine64 prefix=${WINEPREFIX:-$cache/wine-prefix-$arch}
    if [[ $arch == i686 ]]; then
        install_packages libc6-i386
        once "$cache/wine-i386" unpack_wine32
        bits=32 loader=$cache/wine-i386/usr/lib/wine/wine
    fi
    local server=/usr/lib/wine/wineserver64
    # Without opencl=n, Wine's built-in opencl.dll wins over one beside the program.
    local wine_env=(env "WINEPREFIX=$prefix" "WINEARCH=win$bits" "WINELOADER=$loader" "WINESERVER=$server"
        "WINEDEBUG=${WINEDEBUG--all}" "WINEDLLOVERRIDES=${WINEDLLOVERRIDES-mscoree,mshtml=;opencl=n}")
    runner=("${wine_env[@]}" "$toolchains/wine")
    [[ -n ${WINEPREFIX-} ]] || once "$prefix" boot_wine
}
