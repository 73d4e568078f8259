#!/usr/bin/env bash
# Installs what is missing, builds build/statsreduce, generates example shards and runs the main job: seven ranks
# build and reduce a sketch, which answers the queries with intervals.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/packages.sh
source scripts/packages.sh
install_missing "${build_packages[@]}"

[[ -f build/build.ninja || -f build/Makefile ]] || cmake -S . -B build -G Ninja -DBUILD_TESTING=OFF
cmake --build build --parallel "$(nproc)"
build/statsreduce generate
mpirun --oversubscribe -n 7 build/statsreduce query --topology configs/cluster.yaml --queries configs/queries.yaml \
  --approximate
