# shellcheck shell=bash
# What the scripts share. They source this from the repository root.

# Installs whichever of the named Debian packages are missing, and says which.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. Needed, by their Debian names: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing with apt-get: ${missing[*]}"
  # One unreachable source fails the update, though the others may have all we need.
  "${as_root[@]}" apt-get update -qq || echo "apt-get update failed; trying with the lists at hand" >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

install_build_packages() {
  install_packages g++ cmake ninja-build libboost-dev libcli11-dev libeigen3-dev libfmt-dev libhwy-dev \
    liblbfgspp-dev libnlopt-dev libutf8proc-dev nlohmann-json3-dev rapidjson-dev
}

# Older releases of clang cannot read the headers of CUDA 13.
install_linters() { install_packages clang-format-22 clang-tidy-22 shellcheck git pkg-config python3-dev; }

# Makes .venv/ with the pinned Python packages, unless it has just those already.
install_python_packages() {
  cmp -s tests/requirements.txt .venv/installed.txt && .venv/bin/python -c '' && return
  install_packages python3 python3-venv
  echo "Installing tests/requirements.txt in .venv/"
  python3 -m venv --clear .venv
  .venv/bin/python -m pip install --quiet --disable-pip-version-check --no-compile \
    --requirement tests/requirements.txt
  cp tests/requirements.txt .venv/installed.txt
}

# configure_build [PRESET] [CMAKE OPTION...]. With no preset, a build folder keeps the one it has.
configure_build() {
  if (($# > 0)) && [[ $1 != -* ]]; then
    cmake --preset "$@"
  elif [[ -f build/CMakeCache.txt ]]; then
    cmake -S . -B build "$@"
  else
    cmake --preset default "$@"
  fi
}

# share_compiled_objects [FOLDER]. With ccache, a build one level below FOLDER, which is a copy of the repository, reuses
# the objects of build/ that have the same flags.
share_compiled_objects() {
  export CCACHE_BASEDIR=${1:-$PWD} CCACHE_NOHASHDIR=1
}

# The options of build/ that decide its objects, one a line, for another build that is to reuse them.
options_of_build() {
  sed -nE 's/^(CMAKE_(BUILD_TYPE|COMPILE_WARNING_AS_ERROR|CUDA_ARCHITECTURES)|KETWARP_(CUDA|ONE_ARCHITECTURE)):[A-Z]+=/-D\1=/p' \
    build/CMakeCache.txt
}

# The option by which clang finds omp.h, which comes with g++.
openmp_header_option() { echo "-idirafter$(g++ -print-file-name=include)"; }

# Lets Open MPI run more ranks than cores, as root and in a container, through shared memory alone.
allow_ranks_on_one_machine() {
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1
  export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
}

# Prints a heading, with the time since the script began.
step() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS"; }

# One compiler a core, but no more than one for each 1.5 GiB of free memory.
build_jobs() {
  awk -v cores="$(nproc)" '/^MemAvailable:/ { fit = int($2 / 1572864) }
    END { print (fit < 1 ? 1 : fit < cores ? fit : cores) }' /proc/meminfo
}

build_targets() {
  cmake --build build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(build_jobs)}" --target "$@"
}

# Prints the comment at the top of the calling script, if the first argument asks for help.
offer_help() {
  if [[ ${1:-} == -h || ${1:-} == --help ]]; then
    sed -n '2,/^[^#]/s/^# \{0,1\}//p' "scripts/$(basename "$0")"
    exit 0
  fi
}
