# shellcheck shell=bash
# What the other scripts share: where things are, and how to install and build them.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$(realpath -m "${FERMATA_BUILD_DIR:-$root/build}")
jobs=${FERMATA_JOBS:-$(nproc)}

install_tool_packages() {
  install_missing build-essential cmake ninja-build pkg-config ccache \
    libclang-cpp22-dev libclang-22-dev llvm-22-dev clang-22
}

install_missing() {
  if ! command -v apt-get >/dev/null; then
    echo "Without apt, install the equivalents of these yourself: $*" >&2
    return
  fi

  local package missing=()
  for package in "$@"; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0

  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  echo "Installing ${missing[*]}" >&2
  "${apt[@]}" update
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
}

require_micromamba() {
  command -v micromamba >/dev/null && return
  echo "micromamba is missing: install it from https://mamba.readthedocs.io and put it on PATH" >&2
  exit 1
}

# usage: install_conda_environment NAME PACKAGE...
# Creates $build/NAME from conda-forge, unless an earlier call completed it with the same packages.
install_conda_environment() {
  local prefix=$build/$1
  shift
  [[ -f $prefix/packages.txt && $(<"$prefix/packages.txt") == "$*" ]] && return
  require_micromamba
  echo "Installing $* into $prefix" >&2
  rm -rf "$prefix"
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
  echo "$*" >"$prefix/packages.txt"
}

# CMake reads these variables only for a new build directory, so one made by hand keeps its choices.
configure() {
  CMAKE_GENERATOR=$(command -v ninja >/dev/null && echo Ninja || echo "Unix Makefiles") \
  CMAKE_CXX_COMPILER_LAUNCHER=$(command -v ccache) \
    cmake -S "$root" -B "$build" --log-level=WARNING "$@"
}

# With these settings ccache accepts the precompiled header, and hits across checkouts.
compile() {
  CCACHE_SLOPPINESS=pch_defines,time_macros CCACHE_BASEDIR=$root \
    cmake --build "$build" --parallel "$jobs" --target "$1"
}
