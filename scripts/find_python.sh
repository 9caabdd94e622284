#!/bin/sh
# Print the path of Python $1, such as 3.12: an installed one if there is one, else conda-forge's.
set -eu
folder=$FIELDTAPE_PARTS/python$1
for python in "$(command -v "python$1")" "${PYENV_ROOT:-$HOME/.pyenv}/versions/$1".*/bin/python "$folder/bin/python"; do
  if "$python" -c '' 2>/dev/null; then
    echo "$python"
    exit
  fi
done
micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "python=$1" >&2
echo "$folder/bin/python"
