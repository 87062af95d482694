#!/usr/bin/env bash
# Runs journey.py with Python for Linux on ARM, under QEMU.
set -euo pipefail
source "$(dirname "$0")/foreign_python.sh"
folder=$root/.platforms/arm

(cd "$root" && .venv/bin/python -m tests.platforms.arm_registers)

need_debian_packages qemu-user-static libc6-arm64-cross libstdc++6-arm64-cross
install_foreign_python "$folder" linux-aarch64 \
  --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64

# Python takes this script for itself, so that the workers that it starts are emulated too.
python=$folder/python/bin/emulated
cat >"$python" <<EOF
#!/bin/sh
exec qemu-aarch64-static -cpu neoverse-n1 -L /usr/aarch64-linux-gnu -0 "$python" \\
  "$folder/python/bin/python3.15" "\$@"
EOF
chmod +x "$python"

mkdir -p "$folder/cache"
export PYTHONPATH=$root:$folder/packages RL_SWEEPS_CACHE=$folder/cache
# The host's own description of its processor would reach the emulated Numba.
export NUMBA_CPU_NAME=neoverse-n1 NUMBA_CPU_FEATURES=+neon
"$python" -m tests.platforms.journey schedule.steps=20000
