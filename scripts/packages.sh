# shellcheck shell=bash disable=SC2034
# The Debian 12 packages that each task needs, and how to get them. Sourced by the other scripts.
build_packages=(g++ cmake ninja-build pkg-config openmpi-bin libopenmpi-dev libboost-dev libboost-mpi-dev
  libboost-serialization-dev libarchive-dev libbz2-dev libcli11-dev libexpat1-dev libfmt-dev libhwy-dev libisal-dev
  liblzma-dev libmimalloc-dev libre2-dev libsimdjson-dev libutf8proc-dev libxxhash-dev libyaml-cpp-dev libzstd-dev
  nlohmann-json3-dev)
test_packages=(libgtest-dev libpugixml-dev libxml2-dev libxml2-utils python3-pytest python3-lxml zstd iproute2 mame-data chromium
  dpkg-dev file git slurmctld slurmd slurm-client munge osmium-tool)
lint_packages=(clang-format-16 clang-tidy-16 shellcheck flake8 mypy)
# Debian has no readers of Parquet, so these are from conda-forge. DuckDB needs pytz to give Python a timestamp.
# The benchmark's pandas needs lxml.
reader_packages=(python pyarrow python-duckdb pytz pandas lxml)

install_missing() {
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "There is no apt here, so nothing is installed. The build will name the first thing that is missing." >&2
    echo "It needs what Debian calls: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || { echo "As root, run: apt-get install ${missing[*]}" >&2 && return 1; }
    as_root=(sudo)
  fi
  echo "Installing: ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq
  # The tests start their own Slurm. RUNLEVEL=1 asks the packages not to start theirs.
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive RUNLEVEL=1 apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Makes the environment in which tests/cli/readers.py reads our tables, unless it has these packages already.
install_readers() {
  local environment=$PWD/build/readers
  local made_of=$environment/asked-for.txt
  if [[ -f $made_of && $(<"$made_of") == "${reader_packages[*]}" ]]; then return; fi
  if ! command -v micromamba >/dev/null; then
    echo "There is no micromamba here, so the tests that need pyarrow and DuckDB are skipped." >&2
    return
  fi
  echo "Installing into build/readers: ${reader_packages[*]}" >&2
  rm -rf "$environment"
  micromamba create --quiet --yes --prefix "$environment" --override-channels --channel conda-forge "${reader_packages[@]}"
  echo "${reader_packages[*]}" >"$made_of"
}

# Open MPI refuses to run as root unless told twice.
if ((EUID == 0)); then export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1; fi
