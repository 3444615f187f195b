# shellcheck shell=bash disable=SC2154
# Lays out a build as an SDK that works from any folder. Reads $root, $target, $profile, $system and $headers.

version=$(sed -n '/^\[workspace.package\]/,/^$/s/^version = "\(.*\)"$/\1/p' "$root/Cargo.toml")

target_folder() { cargo metadata --no-deps --format-version 1 | sed 's/.*"target_directory":"\([^"]*\)".*/\1/'; }

# build_archive CARGO...: the static library alone, without the shared library's own unwinder.
build_archive() { "$@" rustc --profile "$profile" --locked --package clshim --crate-type staticlib --features static; }

# fill TEMPLATE FILE NAME=VALUE...: writes a template of this folder, with each @NAME@ replaced.
fill() {
    local text pair
    text=$(<"$root/scripts/packaging/$1.in")
    for pair in "VERSION=$version" "${@:3}"; do text=${text//@${pair%%=*}@/${pair#*=}}; done
    echo "$text" >"$2"
}

# Rust's archive shows all its symbols, which clash with those of any other Rust library in a program.
# This one holds a single object that shows only OpenCL's.
seal_archive() {
    local tools object=${2%.a}.o
    tools=$(dirname "$(lld_folder)")
    "$tools/rust-lld" -flavor gnu --relocatable --force-group-allocation --undefined-glob 'cl*' "$1" -o "$object"
    LD_LIBRARY_PATH=$(rustc --print sysroot)/lib "$tools/rust-objcopy" --strip-debug \
        --wildcard --remove-section '.llvm[bc]*' --keep-global-symbol 'cl*' "$object"
    ar rcsD "$2" "$object"
    rm "$object"
}

# The same short import format serves MinGW and MSVC.
import_libraries() {
    local machine=i386:x86-64 definitions
    definitions=$(find "$1" -name OpenCL.def -exec ls -t {} + | sed -n 1p)
    [[ $target != i686-* ]] || machine=i386
    find_zig
    "$zig/zig" dlltool -m "$machine" -k -D OpenCL.dll -d "$definitions" -l "$2/OpenCL.lib"
    cp "$2/OpenCL.lib" "$2/libOpenCL.dll.a"
    cp "$definitions" "$2"
}

# lay_out LIBRARY_FOLDER COMMAND_FOLDER NEW_FOLDER
lay_out() {
    local build=$1 sdk=$3 command=clshim shared system_libraries
    mkdir -p "$sdk"/{bin,include,lib/{pkgconfig,cmake/OpenCL},share/doc/clshim}
    case $system in
        linux)
            shared=lib/libOpenCL.so.1 system_libraries='-lpthread -ldl -lm'
            cp "$build/libOpenCL.so" "$sdk/$shared"
            ln -s libOpenCL.so.1 "$sdk/lib/libOpenCL.so"
            seal_archive "$build/libOpenCL.a" "$sdk/lib/libOpenCL.a"
            ;;
        android)
            shared=lib/libOpenCL.so system_libraries='-llog -ldl -lm'
            cp "$build/libOpenCL.so" "$sdk/$shared"
            seal_archive "$build/libOpenCL.a" "$sdk/lib/libOpenCL.a"
            ;;
        macos)
            shared=lib/libOpenCL.dylib system_libraries=''
            cp "$build"/libOpenCL.{dylib,a} "$sdk/lib"
            ;;
        windows)
            shared=bin/OpenCL.dll command=clshim.exe system_libraries='-lntdll -luserenv -lws2_32 -ldbghelp'
            cp "$build/OpenCL.dll" "$sdk/$shared"
            cp "$build/libOpenCL.a" "$sdk/lib"
            import_libraries "$build" "$sdk/lib"
            ;;
    esac
    cp "$2/$command" "$sdk/bin"

    [[ -z $headers ]] || cp -RL "$headers/CL" "$sdk/include"
    [[ ! -d $root/include ]] || cp -R "$root/include/." "$sdk/include"
    find "$root" -maxdepth 1 \( -name '*.md' -o -name 'LICENSE-*' -o -name docs \) -exec cp -R {} "$sdk/share/doc/clshim" \;

    fill OpenCL.pc "$sdk/lib/pkgconfig/OpenCL.pc" "SYSTEM_LIBRARIES=$system_libraries"
    fill OpenCLConfig.cmake "$sdk/lib/cmake/OpenCL/OpenCLConfig.cmake" "SHARED=$shared" "SYSTEM_LIBRARIES=${system_libraries// /;}"
    local pointer_size=8
    [[ $target == *64-* ]] || pointer_size=4
    fill OpenCLConfigVersion.cmake "$sdk/lib/cmake/OpenCL/OpenCLConfigVersion.cmake" "POINTER_SIZE=$pointer_size"
}
