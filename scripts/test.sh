#!/usr/bin/env bash
# Installs what is missing, builds everything with warnings as errors, and runs the tests. Arguments go to ctest.
# Tests on real files run if STATSREDUCE_CORPUS names their folder; those of Slurm and several hosts run as root.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/packages.sh
source scripts/packages.sh
install_missing "${build_packages[@]}" "${test_packages[@]}"
install_readers

CMAKE_GENERATOR=Ninja cmake -S . -B build -DBUILD_TESTING=ON -DSTATSREDUCE_WERROR=ON
cmake --build build --parallel "$(nproc)"
ctest --test-dir build --parallel "$(nproc)" --output-on-failure "$@"
