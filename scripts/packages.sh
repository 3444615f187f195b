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
    # Scripts run side by side, and apt-get update fails where it finds another at work.
    local apt=(flock /var/lib/apt "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=900)
    "${apt[@]}" update >&2
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2
}
