#!/usr/bin/env bash
# Checks the format of all code and lints it. Run scripts/test.sh first, which writes the compile commands.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/packages.sh
source scripts/packages.sh
install_missing "${lint_packages[@]}"

tracked() { git ls-files -z --cached --others --exclude-standard "$@"; }
tracked '*.cpp' '*.hpp' | xargs -0 clang-format-16 --dry-run --Werror
tracked '*.sh' '*.sbatch' .ci/run | xargs -0 shellcheck -x
tracked '*.py' | xargs -0 /usr/bin/flake8 --max-line-length 120
tracked 'scripts/*.py' | xargs -0 /usr/bin/mypy --strict --cache-dir build/mypy
tracked '*.cpp' | xargs -0 -n 1 -P "$(nproc)" clang-tidy-16 -p build --quiet 2> >(grep -v 'warnings generated' >&2)
echo "Format and lint: clean."
