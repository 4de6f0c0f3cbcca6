# Sourced by the other scripts: installs whichever of the given Debian or Ubuntu packages are missing.

build_packages=(g++ cmake ninja-build ccache python3 catch2 libcli11-dev libfmt-dev
  nlohmann-json3-dev libsuitesparse-dev libopenblas-dev libxxhash-dev libamplsolver-dev libcunit1-dev
  python3-dev libflint-dev libboost-dev libeigen3-dev libnlopt-dev libcminpack-dev)
# Arb has been a part of FLINT since version 3, which Debian 13 and Ubuntu 24.04 have.
if grep -qsE 'VERSION_CODENAME=(bookworm|jammy)' /etc/os-release; then
  build_packages+=(libflint-arb-dev)
fi
[[ $(uname -m) != x86_64 ]] || build_packages+=(libxbyak-dev)
# The GUI, MPI, KINSOL, the Debian package and the GPU bundle, with their tests' needs.
optional_packages=(pkg-config libgtkmm-4.0-dev libgtksourceview-5-dev adwaita-icon-theme
  fonts-dejavu-core xvfb xauth libopenmpi-dev openmpi-bin libsundials-dev dpkg-dev file patchelf
  xz-utils)

install_missing() {
  if ! command -v dpkg-query >/dev/null; then
    echo "Not Debian or Ubuntu; assuming that the equivalents of these are installed: $*" >&2
    return
  fi
  local missing=() package
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}" >&2
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# Installs Python packages for the tests and linters into build/python-tools.
install_python_tools() {
  install_missing python3-venv
  [[ -x build/python-tools/bin/pip ]] || python3 -m venv build/python-tools
  # pip takes no lock, and CI runs two scripts at once.
  flock build/python-tools build/python-tools/bin/pip install --quiet --disable-pip-version-check "$@"
}

# install_cudss VERSION: unpacks NVIDIA's wheel for CUDA 13, and prints its CUDSS_ROOT. That is
# outside the tree, as an installation goes on using it.
install_cudss() {
  local folder=${XDG_CACHE_HOME:-$HOME/.cache}/qrcuda-build/cudss-$1
  [[ -d $folder ]] || install_python_tools --no-deps --target "$folder" "nvidia-cudss-cu13==$1.*" >&2
  echo "$folder/nvidia/cu13"
}
