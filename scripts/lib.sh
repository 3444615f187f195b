# shellcheck shell=bash
# Shared by the scripts in this folder. Sourcing it moves to the root of the repository.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
target=${CARGO_TARGET_DIR:-target}
export target

# shellcheck source=scripts/packages.sh
source scripts/packages.sh
