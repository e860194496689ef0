# `build.sh build|tidy ROOT VENV` makes the plugin's Python environment, or retires those of earlier versions.
# It runs in the plugin's data folder, where no project's settings can choose the package index.
root=$2 venv=$3
PATH=$PATH:$HOME/.local/bin:$HOME/.cargo/bin:/opt/homebrew/bin:/usr/local/bin

# Git hooks and the status line name an environment's Python, so one that nothing is running becomes a link.
tidy() {
    running=$(ps -A -ww -o args=) || return
    for old in "$PWD"/venv-*; do
        [ "$old" -ef "$venv" ] && continue
        case $running in *"/${old##*/}/bin/"*) ;; *) rm -rf "$old" && ln -s "$venv" "$old" ;; esac
    done
}

make_environment() {
    if command -v uv >/dev/null; then
        uv venv --python '>=3.11' "$venv"
        return
    fi
    for python in python3 python3.13 python3.12 python3.11 python3.14 python; do
        "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && "$python" -m venv --clear "$venv" && return
    done
    return 1
}

install() {
    if command -v uv >/dev/null; then
        uv pip install --refresh-package memvault --python "$venv/bin/python" "$1"
    else
        "$venv/bin/python" -m pip install --disable-pip-version-check --no-input "$1"
    fi
}

fail() {
    echo "$1, then restart Claude Code. The details are in $PWD/build.log" >failed
    rm -f said-failed
    exit 1
}

[ "$1" = build ] || { tidy; exit; }
if ! mkdir building; then # another build is running, or was killed
    sleep 1
    if read -r other <building/pid && kill -0 "$other"; then
        case $(ps -p "$other" -o args=) in "" | *build.sh*) exit ;; esac # its number may have passed to another program
    fi
    rm -rf building && mkdir building || exit
fi
echo $$ >building/pid
trap 'rm -rf building' EXIT
[ ! -e "$venv/ready" ] || [ ! -x "$venv/bin/python" ] || exit
exec >build.log 2>&1
echo "making a Python environment"
rm -rf "$venv"
make_environment || fail "install uv, or Python 3.11 or newer with its venv module"
# Without the extra, which has no wheels for some systems, search goes by keywords.
install "$root[semantic]" || install "$root" || fail "check that this machine can reach its Python package index"
echo "compiling"
"$venv/bin/memvault" mcp </dev/null || fail "report it to memvault's makers"
rm -f failed
echo "$venv" >last
touch fresh "$venv/ready"
