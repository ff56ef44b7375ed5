# shellcheck shell=bash
# Sourced by the scripts: strict mode, the repository's root as the current folder, and installing packages.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
# No script reads or fills the user's own kernel cache.
export CRATONVM_CACHE_DIR=$PWD/build/kernel-cache

say() { printf '\n== %s\n' "$*" >&2; }

fail() {
  printf '%s: %s\n' "$(basename "$0")" "$*" >&2
  exit 1
}

# install_packages NAME...: installs those of these Debian packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "There is no apt here. Going on as if the equivalents of these were installed: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "there is no sudo here. As root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "Installing ${missing[*]}"
  # One unreachable source fails the update, though the packages may well come from another.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

# has_jdk FEATURE: whether cmake/Java.cmake will find a JDK whose feature number matches this regular expression.
has_jdk() {
  local home javac
  javac=$(realpath --quiet "$(command -v javac)") || true
  for home in "${JAVA_HOME:-}" "${javac%/bin/javac}" /usr/lib/jvm/* .tools/jdk*/lib/jvm; do
    [[ -x $home/bin/javac ]] && grep --quiet --no-messages -E "^JAVA_VERSION=\"($1)[.\"]" "$home/release" && return
  done
  return 1
}

# install_build_packages [NAME...]: installs what building the product needs, and these too.
install_build_packages() {
  local tools=(g++ cmake ninja-build ccache pkg-config)
  has_jdk '17|21|25' || tools+=(default-jdk-headless)
  install_packages "${tools[@]}" libboost-context-dev libcli11-dev libffi-dev libfmt-dev libgmp-dev libisal-dev \
    libxbyak-dev libxxhash-dev libzip-dev libzstd-dev llvm-19-dev nettle-dev nlohmann-json3-dev zlib1g-dev "$@"
}

# install_from_conda_forge FOLDER NAME...: installs these packages, which Debian 12 lacks, in .tools/FOLDER.
install_from_conda_forge() {
  command -v micromamba >/dev/null || fail "install ${*:2}, or micromamba to fetch that with"
  say "Installing ${*:2} in .tools/$1"
  micromamba create --quiet --yes --prefix "$PWD/.tools/$1" --override-channels --channel conda-forge "${@:2}"
}
