#!/bin/sh
# Gives .venv/ an extra of the project, server, dev or gpu, at the versions in requirements.lock.
# It only ever adds, and does nothing, offline too, when the extra is already there.
set -eu
extra=$1
preflight=workbench/postedit_workbench/preflight.py
stamp="$(pwd) $(cat pyproject.toml requirements.lock | cksum)"

# The workbench's tests drive the machine's Chromium, and run axe-core in it.
finish() {
    [ "$extra" = dev ] || exit 0
    [ -f .venv/node_modules/axe-core/axe.min.js ] ||
        npm install --silent --no-save --ignore-scripts --prefix .venv axe-core@4.14.2 >&2 ||
        echo "postedit: npm could not fetch axe-core, so the accessibility tests will be skipped" >&2
    exit 0
}

[ "$extra" = server ] && enough="server dev gpu" || enough=$extra
for done in $enough; do
    if [ -x .venv/bin/python ] && [ "$(cat ".venv/installed-$done" 2>/dev/null)" = "$stamp" ]; then finish; fi
done

# Makes .venv with the first of these that Triton can embed and that brings pip.
make_venv() {
    for python in "$@"; do
        if "$python" $preflight python 2>/dev/null && "$python" -m venv --clear .venv >/dev/null 2>&1; then return; fi
    done
    return 1
}

fetch_python() {
    folder=${XDG_DATA_HOME:-$HOME/.local/share}/postedit
    echo "No Python 3.12 with a shared library and venv was found; fetching one." >&2
    for tool in micromamba mamba conda; do
        if command -v $tool >/dev/null && $tool create -q -y -p "$folder/python" -c conda-forge python=3.12 >&2; then
            echo "$folder/python/bin/python"
            return
        fi
    done
    PATH=$PATH:$folder
    if ! command -v uv >/dev/null; then
        { curl -fsSL https://astral.sh/uv/install.sh || wget -qO- https://astral.sh/uv/install.sh; } |
            UV_UNMANAGED_INSTALL=$folder sh >&2
    fi
    uv python install --no-bin 3.12 >&2 && uv python find --managed-python --no-project 3.12
}

if [ "$(uname -s)" != Linux ]; then
    echo "postedit: the server needs Linux (this is $(uname -s)); the SDK alone installs anywhere with pip" >&2
    exit 1
fi
if python3 -c 'import sys; sys.exit(sys.version_info < (3, 7))' 2>/dev/null; then python3 $preflight; fi

if ! { .venv/bin/python $preflight python && [ -x .venv/bin/pip ]; } 2>/dev/null; then
    make_venv ${PYTHON:-} python3.12 python3 /usr/bin/python3 "$HOME"/.pyenv/versions/3.12*/bin/python ||
        make_venv "$(fetch_python)" || {
        echo "postedit: the server needs Python 3.12 with its shared library and venv, and none could" \
            "be fetched. On Debian or Ubuntu: apt install python3-venv libpython3-dev" >&2
        exit 1
    }
    .venv/bin/python $preflight
fi

echo "Installing postedit[$extra] into .venv/" >&2
.venv/bin/python -m pip install --disable-pip-version-check --constraint requirements.lock --editable ".[$extra]"
# These two write to one folder. Where both have come, the GPU's stays, which runs on a CPU as well.
if [ "$(.venv/bin/python -m pip freeze | grep -cE '^onnxruntime(-gpu)?==')" = 2 ]; then
    .venv/bin/python -m pip uninstall --quiet --yes onnxruntime onnxruntime-gpu
    .venv/bin/python -m pip install --disable-pip-version-check --constraint requirements.lock onnxruntime-gpu
fi
echo "$stamp" >".venv/installed-$extra"
finish
