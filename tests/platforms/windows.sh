#!/usr/bin/env bash
# Runs journey.py with Python for Windows, under Debian's Wine 8.
set -euo pipefail
source "$(dirname "$0")/foreign_python.sh"
folder=$root/.platforms/windows

need_debian_packages wine wine64 binutils-mingw-w64-x86-64
# pip reads a dependency's conditions for this system, so what only Windows needs is named here.
install_foreign_python "$folder" win-64 --platform win_amd64 colorama tzdata

# Wine 8 lacks two things: what Python's WMI module calls, and a source of random bytes for Rust.
rm -f "$folder/python/DLLs/_wmi.pyd"
printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' \
  >"$folder/random.def"
x86_64-w64-mingw32-ld --shared --entry 0 -o "$folder/python/bcryptprimitives.dll" "$folder/random.def"

export WINEPREFIX=$folder/wine WINEDEBUG=-all
[[ -d $WINEPREFIX ]] || winecfg -v win10
mkdir -p "$folder/cache"
export WINEDLLOVERRIDES=ucrtbase=n,b WINEPATH=Z:$folder/python/Library/bin
export PYTHONPATH="Z:$root;Z:$folder/packages" RL_SWEEPS_CACHE=Z:$folder/cache
wine "$folder/python/python.exe" -m tests.platforms.journey schedule.steps=300000 </dev/null 2>&1 | cat
