# Sourced by quickstart, check and .ci/run: installs what the build lacks, and says so first.
#
# Debian's packages are used where they can be installed and serve. Otherwise, or with TT_CONDA=1, conda-forge's go into
# build/, which needs no root. Sets `root`, `python` and `cmake_options`, and may extend PATH.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cd "$root" || exit 1
toolchain=$root/build/toolchain
cmake_options=()

say() { printf '\n== %s\n' "$*"; }
die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}
have() { command -v "$1" >/dev/null; }

is_installed() {
  case $1 in
  cmake | clang-format | clang-tidy) have "$1" ;;
  ninja-build) have ninja ;;
  python3-numpy) python3 -c 'import numpy' 2>/dev/null || /usr/bin/python3 -c 'import numpy' 2>/dev/null ;;
  *) [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]] ;;
  esac
}

# apt_install PACKAGE...: fails, having installed nothing, unless it can install all that are missing.
apt_install() {
  local package missing=() as_root=()
  for package; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  have apt-get || return 1
  if ((EUID)); then
    have sudo || return 1
    as_root=(sudo)
  fi
  say "Installing with apt-get, as root: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# conda_install FOLDER PACKAGE...: does nothing if the folder has just those already.
conda_install() {
  local folder=$1 platform=linux-64 installer
  shift
  [[ $(cat "$folder/.packages" 2>/dev/null) != "$*" ]] || return 0
  say "Installing from conda-forge into ${folder#"$root"/}: $*"
  installer=$(type -P micromamba || type -P mamba || type -P conda || echo "$root/build/micromamba")
  if [[ ! -x $installer ]]; then
    [[ $(uname -m) != aarch64 ]] || platform=linux-aarch64
    say "Downloading micromamba into build/"
    have curl || apt_install curl ca-certificates || return 1
    curl -fL --create-dirs -o "$installer" \
      "https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-$platform" || return 1
    chmod +x "$installer"
  fi
  MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$root/build/mamba} \
    "$installer" create -q -y -p "$folder" --override-channels -c conda-forge "$@" && echo "$*" >"$folder/.packages"
}

# conda-forge lacks these two. They are only headers, so Debian's packages can be unpacked without root.
unpack_headers() {
  [[ ! -e $toolchain/debian/usr/include/uthash.h ]] || return 0
  say "Unpacking Debian's libstb-dev and uthash-dev into build/toolchain"
  (cd "$toolchain" && apt-get download -qq libstb-dev uthash-dev && for file in ./*.deb; do dpkg -x "$file" debian; done)
}

# The compiler comes too, since conda-forge's LLVM needs its C++ library. It does not see the system's headers.
use_conda_toolchain() {
  conda_install "$toolchain" llvmdev=22 llvm-tools=22 lld=22 lit gcc gxx cmake ninja python numpy xxhash zlib zstd \
    cmocka mpfr spirv-headers || die "cannot install from conda-forge; install the packages that utils/setup.sh lists, and try again"
  unpack_headers || die "cannot get libstb-dev and uthash-dev; run 'apt-get update' as root, and try again"
  export PATH=$toolchain/bin:$PATH
  cmake_options+=("-DCMAKE_C_COMPILER=$toolchain/bin/gcc" "-DTT_LLVM_CONFIG=$toolchain/bin/llvm-config"
    "-DCMAKE_PREFIX_PATH=$toolchain;$toolchain/debian/usr" -DCMAKE_IGNORE_PATH=/usr/include)
}

find_toolchain() {
  if [[ -n ${TT_CONDA:-} || -e $toolchain/.packages ]] ||
    ! apt_install gcc g++ cmake ninja-build python3-dev python3-numpy llvm-22-dev llvm-22-tools lld-22 libstb-dev \
      uthash-dev libxxhash-dev zlib1g-dev libzstd-dev libcmocka-dev libmpfr-dev spirv-headers; then
    use_conda_toolchain
  fi
  for python in "$(type -P python3)" /usr/bin/python3; do
    ! "$python" -c 'import numpy' 2>/dev/null || break
  done
  cmake_options+=("-DPython3_EXECUTABLE=$python")
}

# Looks where cmake/CUDA.cmake does.
find_cuda() {
  local folder headers=cuda-cudart-dev_linux-64
  for folder in "${CUDA_HOME:-}" /usr/local/cuda /usr/lib/cuda; do
    [[ -n ${TT_CONDA:-} || ! -e $folder/nvvm/libdevice ]] || return 0
  done
  [[ $(uname -m) != aarch64 ]] || headers=cuda-cudart-dev_linux-aarch64
  [[ -e build/cuda ]] || say "ptxas, libdevice and cuda.h are parts of the CUDA Toolkit, under NVIDIA's licence"
  if conda_install "$root/build/cuda" cuda-version=12.8 cuda-nvcc-tools cuda-nvvm-tools cuda-cuobjdump cuda-nvdisasm \
    "$headers"; then
    cmake_options+=("-DCUDAToolkit_ROOT=$root/build/cuda")
  else
    say "Going on without them: kernels will run only in the interpreter"
  fi
}

# Looks where cmake/ROCm.cmake does. Only the tests need comgr. Debian's device libraries lack gfx942.
find_rocm() {
  local folder=${ROCM_PATH:-/opt/rocm}
  [[ -n ${TT_CONDA:-} || ! -e $folder/amdgcn/bitcode/oclc_isa_version_942.bc ]] || return 0
  if conda_install "$root/build/rocm" rocm-device-libs=6.4 rocm-comgr; then
    cmake_options+=("-DROCM_PATH=$root/build/rocm")
  else
    say "Going on without them: AMD kernels that print, assert or call math functions will be refused"
  fi
  [[ ! -e $toolchain/.packages ]] && apt_install libamdhip64-dev ||
    say "Going on without HIP's headers: AMD kernels will run only in the interpreter"
}

# cmake/Intel.cmake looks in build/intel. Only the tests need what is there.
find_intel() {
  [[ ! -e $toolchain/.packages ]] && apt_install opencl-c-headers libze-dev ||
    say "Going on without the headers of OpenCL and Level Zero: SPIR-V can be written, but not run"
  [[ $(uname -m) == x86_64 ]] || return 0
  [[ -e build/intel ]] || say "The OpenCL runtime for CPUs is under Intel's licence"
  conda_install "$root/build/intel" intel-opencl-rt spirv-tools level-zero ||
    say "Going on without them: the tests that validate or run SPIR-V are skipped"
}

# build PRESET [CMAKE_OPTION...]
build() {
  say "Building"
  cmake --preset "$@" "${cmake_options[@]}" --log-level=WARNING >/dev/null
  cmake --build --preset "$1"
}

find_toolchain
find_cuda
