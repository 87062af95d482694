# Sourced by the scripts beside it. Installs another system's Python and our dependencies, once.

command -v micromamba >/dev/null || { echo "This needs micromamba on the PATH." >&2; exit 2; }
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
unset PYTHONDONTWRITEBYTECODE # imports are slow enough under an emulator

need_debian_packages() {
  dpkg --status "$@" >/dev/null 2>&1 || {
    apt-get update -qq && apt-get install -y -qq --no-install-recommends "$@"
  }
}

# Takes a folder, conda's name for the platform, and then any options for pip.
install_foreign_python() {
  local folder=$1 platform=$2
  shift 2
  [[ $folder/installed -nt $root/pyproject.toml ]] && return
  rm -rf "$folder/python" "$folder/packages"
  micromamba create --yes --quiet --channel conda-forge --platform "$platform" \
    --prefix "$folder/python" python=3.15
  "$root/.venv/bin/python" -m pip install --quiet --no-compile --only-binary=:all: \
    --python-version 3.15 --target "$folder/packages" \
    --find-links "$(antlr_wheel "$folder")" "$@" "$root"
  rm -r "$folder/packages/rl_sweeps" # the checkout is what runs
  touch "$folder/installed"
}

# Hydra's parser comes only as source, which pip will not install for another platform.
antlr_wheel() {
  "$root/.venv/bin/python" -m pip wheel --quiet --wheel-dir "$1/wheels" \
    'antlr4-python3-runtime==4.9.*' >&2
  echo "$1/wheels"
}
