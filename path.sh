# shellcheck shell=bash
# The environment of run.sh; source it to run steps by hand. On first use it creates .venv, with
# the versions of constraints.txt and this checkout. To use a Python environment of your own,
# left as it is, set PYTWIN_ENV to its folder.
export LC_ALL=C PYTHONUTF8=1

pytwin_set_up() (
  cd -- "$1" || exit
  # A venv breaks when its folder moves, so the path is part of what it was made for.
  wanted="$(pwd -P) $(cat pyproject.toml constraints.txt | cksum)"
  [ "$(cat .venv/made-for 2>/dev/null)" = "$wanted" ] && exit
  if ! "${PYTHON:-python3}" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    echo "path.sh: Python 3.11 or later is needed; set PYTHON to one" >&2
    exit 1
  fi
  echo "Installing pytwin and its dependencies into $PWD/.venv" >&2
  if [ -e .venv/made-for ] && [[ "$(cat .venv/made-for)" != "$(pwd -P) "* ]]; then
    rm -r .venv
  fi
  [ -x .venv/bin/pip ] || "${PYTHON:-python3}" -m venv .venv || exit
  if ! .venv/bin/python -m pip install --quiet --disable-pip-version-check \
    --constraint constraints.txt --editable '.[cluster,dev]' >&2; then
    echo "path.sh: pip failed. The package pesq needs a C compiler and Python's headers." >&2
    exit 1
  fi
  echo "$wanted" >.venv/made-for
)

if [ -n "${PYTWIN_ENV:-}" ]; then
  export PATH="$PYTWIN_ENV/bin:$PATH"
else
  pytwin_root=$(dirname -- "$(realpath -- "${BASH_SOURCE[0]}")")
  pytwin_set_up "$pytwin_root" || return
  # shellcheck source=/dev/null
  . "$pytwin_root/.venv/bin/activate"
fi
