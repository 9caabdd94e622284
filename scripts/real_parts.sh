#!/bin/sh
# Set up the real things that `make test-live` runs against, in the folder $1. What is there is kept.
# Needs Linux, micromamba (or mamba or conda), npm and apt-get. Installs nothing outside that folder.
# PIP names another installer than pip, as in the Makefile.
set -eu
parts=$1
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$parts"
cd "$parts"

from_conda_forge() {
  folder=$1
  shift
  conda=$(command -v micromamba || command -v mamba || command -v conda) || {
    echo "Installing $* needs micromamba, mamba or conda. Put one on PATH." >&2
    exit 2
  }
  "$conda" create --quiet --yes --prefix "$parts/$folder" --override-channels --channel conda-forge "$@"
}

from_pypi() {
  folder=$1
  shift
  python3 -m venv "$folder"
  VIRTUAL_ENV=$parts/$folder ${PIP:-$folder/bin/pip} install --quiet "$@"
}

[ -x llama/bin/llama-cli ] || from_conda_forge llama 'llama.cpp=*=cpu*'
[ -x targets/bin/sshd ] || from_conda_forge targets bubblewrap openssh
[ -x compose/bin/docker-compose ] || from_conda_forge compose docker-compose
[ -d engines ] || sh "$here/engines.sh" unpack "$parts"
# Not every mirror has it. Its test is then skipped.
[ -x gitleaks/bin/gitleaks ] || (from_conda_forge gitleaks gitleaks) || echo "Going on without gitleaks." >&2
[ -d node_modules/openai ] || npm install --silent --no-package-lock --prefix . prettier openai@6
evals/bin/python -c 'import agentevals' 2>/dev/null || from_pypi evals agentevals
# fieldtape tells a library from the user's code by that folder's name.
[ -d agents ] || ${PIP:-pip} install --quiet --target agents/site-packages \
  'pydantic-ai-slim[openai]' openai-agents langchain langchain-openai
[ -d players ] || ${PIP:-pip} install --quiet --target players asciinema
[ -d niquests ] || ${PIP:-pip} install --quiet --target niquests niquests  # it replaces urllib3
# It pins an older httpx than the other tests have.
[ -d pytest-httpx ] || ${PIP:-pip} install --quiet --target pytest-httpx pytest-httpx
[ -f peers/pytest_vcr.py ] || ${PIP:-pip} install --quiet --no-deps --upgrade --target peers \
  cassetter pytest-recording pytest-subprocess pytest-vcr subprocess-vcr

if [ ! -f smol.gguf ]; then
  from_pypi converter gguf huggingface_hub numpy safetensors
  converter/bin/python "$here/convert_model.py" smol-f16.gguf
  llama/bin/llama-quantize smol-f16.gguf smol.part Q8_0 >quantize.log 2>&1
  mv smol.part smol.gguf
  rm -r converter smol-f16.gguf quantize.log
fi

# A root with a shell and nothing else.
if [ ! -x bare-root/bin/sh ]; then
  mkdir -p apt/lists/partial bare-root/bin
  apt="apt-get -qq -o Dir::State::Lists=$parts/apt/lists -o Dir::Cache=$parts/apt -o APT::Sandbox::User=$(id -un)"
  (cd apt && $apt update && $apt download busybox-static && dpkg -x busybox-static*.deb unpacked)
  cp "$(find apt/unpacked -type f -name busybox -perm -u+x | head -n 1)" bare-root/bin/busybox
  for tool in cat sha256sum uname sh; do ln -sf busybox "bare-root/bin/$tool"; done
  rm -r apt
fi
