#!/usr/bin/env bash
# Builds with sanitizers and runs the tests. Needs clang-16 and libclang-rt-16-dev, and what scripts/test.sh installs.
#   usage: scripts/sanitize.sh address|thread [CTEST-ARGUMENT...]
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/packages.sh
source scripts/packages.sh

case ${1:-} in
address)
  flags='-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS'
  tests=()
  ;;
thread)
  flags=-fsanitize=thread
  # Open MPI is not built for it, so ranks are threads here, and of the program's tests only those of input run.
  tests=(-R '^(Reduction|Composition|Checkpoint|Sketch|Evaluator|Library|Lazy|Study.ManySites|Program.test_input)')
  ;;
*) echo "usage: $0 address|thread [CTEST-ARGUMENT...]" >&2 && exit 2 ;;
esac

# A sanitizer cannot start under that test's limit on address space.
export PYTEST_ADDOPTS='-k "not lack_of_memory"'
# Some tests build programs against the library.
export CXX=clang++-16 CXXFLAGS=$flags
build=build-$1
cmake -S . -B "$build" -G Ninja -DCMAKE_CXX_COMPILER=clang++-16 -DCMAKE_BUILD_TYPE=Sanitize \
  -DCMAKE_CXX_FLAGS="-O1 -g1 $flags" >/dev/null
ASAN_OPTIONS=detect_leaks=0 cmake --build "$build" --parallel "$(nproc)"
TSAN_OPTIONS=halt_on_error=1 ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure "${tests[@]}" "${@:2}"
