# Sourced by the other scripts: installs what is missing, and builds. Leaves the shell in the root.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
root=$PWD

# need_packages NAME...: Debian packages. Elsewhere, CMake will say what it cannot find.
need_packages() {
  command -v dpkg-query >/dev/null || return 0
  local name missing=() as_root=()
  for name in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$name" 2>/dev/null) == installed ]] ||
      missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Please have these installed: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# GCC 16 and CMake 4.4 must be there: Debian's are older. CMake checks both.
need_compiler() {
  need_packages make ninja-build libcli11-dev nlohmann-json3-dev zlib1g-dev
}

# Points Clang's tools at the standard library that g++ uses.
gcc_for_clang() { echo "--gcc-install-dir=$(realpath "$(dirname "$(g++ -print-libgcc-file-name)")")"; }

# need_python GROUP: the packages of scripts/requirements/GROUP.txt, in .venv, which goes on PATH.
need_python() {
  need_packages python3-dev python3-venv
  [[ -x .venv/bin/pip ]] || python3 -m venv .venv
  local wanted=scripts/requirements/$1.txt installed=.venv/$1.txt
  if ! cmp -s "$wanted" "$installed"; then
    .venv/bin/pip install --quiet -r "$wanted"
    cp "$wanted" "$installed"
  fi
  PATH=$root/.venv/bin:$PATH
}

# build NAME [CMAKE OPTION...]: configures and builds in build/NAME, or only $target if that is set.
build() {
  local folder=build/$1
  shift
  cmake -S . -B "$folder" -G Ninja --log-level=WARNING "$@" >&2
  cmake --build "$folder" --parallel "$(nproc)" ${target:+--target "$target"} >&2
}

# Builds the Python package into build/site, which goes on PYTHONPATH.
build_python() {
  need_compiler
  need_python test
  target=_native build native -DNUCLEATE_PYTHON=ON -DPython_EXECUTABLE="$root/.venv/bin/python"
  rm -rf build/site
  cmake --install build/native --component python --prefix build/site >/dev/null
  export PYTHONPATH=$root/build/site
}
