#!/usr/bin/env bash
# Runs the tests with the lowest version of each library that pyproject.toml allows.
set -euo pipefail
cd "$(dirname "$0")/../.."
folder=.platforms/lowest

"${PYTHON:-python3}" -m venv "$folder"
"$folder/bin/pip" install --quiet uv setuptools swig
PATH=$PWD/$folder/bin:$PATH "$folder/bin/pip" install --quiet --no-build-isolation box2d-py
export VIRTUAL_ENV=$folder
"$folder/bin/uv" pip install --quiet --resolution lowest-direct --requirement pyproject.toml \
  --extra all --extra minatar --extra mujoco
"$folder/bin/uv" pip install --quiet --editable '.[dev]' # adds the tools, and upgrades nothing
"$folder/bin/python" -m pytest -q --numprocesses 2 --dist loadfile "$@"
