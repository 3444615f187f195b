# shellcheck shell=bash

# Installs those of the named Debian or Ubuntu packages that are missing, and says so.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "No apt-get here. Going on as if the equivalents of these were installed: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing: ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -o DPkg::Lock::Timeout=900 install -qq -y --no-install-recommends "${missing[@]}" >&2
}
