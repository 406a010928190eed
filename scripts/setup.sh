# Sourced by the other scripts. Sets a Debian or Ubuntu machine up, and does nothing that is already done.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export PIP_DISABLE_PIP_VERSION_CHECK=1
# torch is installed without bytecode, and every process of the tests would take seconds to compile it again.
unset PYTHONDONTWRITEBYTECODE

# The virtual environment to use. An existing one keeps its torch, and gains fatwood and the build tools.
VENV=$(realpath -ms "${VENV:-.venv}")

say() { printf '\n== %s (%s s)\n' "$*" "$SECONDS" >&2; }

install_system_packages() {
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2> /dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

install_build_packages() {
  install_system_packages g++ python3-dev python3-venv libcli11-dev libfmt-dev libgmock-dev libgtest-dev libxxhash-dev \
    nlohmann-json3-dev libsodium-dev libtomlplusplus-dev libzstd-dev
  # libcurl's flavours have the same headers, and installing one would remove another.
  compgen -G '/usr/include/*/curl/curl.h' > /dev/null || install_system_packages libcurl4-openssl-dev
}

install_windows_packages() {
  install_system_packages clang g++-mingw-w64-x86-64-posix googletest lld llvm wine wine64
}

# install_conda_packages FOLDER ARGUMENT...
install_conda_packages() {
  [[ -d $1/conda-meta ]] && return
  command -v micromamba > /dev/null || { echo "Install micromamba, which gets ${*:2} from conda-forge." >&2 && exit 1; }
  micromamba create -q -y -p "$1" -c conda-forge "${@:2}"
}

# install_build_tools FOLDER
install_build_tools() {
  [[ -x $1/bin/pip ]] || python3 -m venv "$1"
  "$1/bin/python" -m pip install -q -r scripts/requirements.txt
}

# prepare_venv FOLDER TORCH_RELEASE
prepare_venv() {
  local python=$1/bin/python cuda
  install_build_tools "$1"
  if ! "$python" -m pip show -q torch 2> /dev/null; then
    say "Installing torch $2, which is a download of some gigabytes"
    "$python" -m pip install -q --no-compile "torch==$2.*"
  fi
  if ! command -v nvcc > /dev/null && [[ -z ${CUDA_HOME:-} && ! -x /usr/local/cuda/bin/nvcc ]]; then
    cuda=$("$python" -c 'import torch; print(torch.version.cuda or "")')
    [[ -z $cuda ]] || "$python" -m pip install -q "cuda-toolkit[nvcc,nvvm,crt,cccl]==$cuda.*"
  fi
}

# The tests load staged packages with these releases of `kernels`, which cannot share one folder.
install_kernels_releases() {
  local release folder
  for release in newest 0.12 0.10; do
    folder=$VENV/share/kernels-$release
    [[ $release == newest ]] && release=kernels || release="kernels==$release.*"
    [[ -d $folder ]] || "$VENV/bin/python" -m pip install -q --no-compile --target "$folder" "$release"
  done
}

# install_wheel FOLDER
install_wheel() { "$1/bin/python" -m pip install -q --force-reinstall --no-deps build/dist/fatwood-*.whl; }

build_wheel() {
  rm -rf build/dist
  PATH=$VENV/bin:$PATH python -m pip wheel -q --no-build-isolation --no-deps --wheel-dir build/dist -Cbuild-dir=build/wheel .
}

# Leaves a wheel in build/dist, and $VENV active with that wheel installed.
set_up() {
  install_build_packages
  prepare_venv "$VENV" 2.11
  export PATH=$VENV/bin:$PATH
  say "Building fatwood"
  build_wheel
  install_wheel "$VENV"
}
