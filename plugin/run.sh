# The plugin's entry: `run.sh mcp` for the server, and `run.sh EVENT` for a hook. Neither ever waits for an install.
unset PYTHONPATH PYTHONHOME
root=${0%/plugin/run.sh}
config=${CLAUDE_CONFIG_DIR:-$HOME/.claude}
data=${CLAUDE_PLUGIN_DATA:-$config/plugins/data/memvault-memvault}
version=$(sed -n 's/^ *"version": "\(.*\)",$/\1/p' "$root/.claude-plugin/plugin.json")
venv=$data/venv-$version
[ -d "$data/bin" ] || mkdir -p "$data/bin"

say() {
    printf '{"systemMessage": "memvault: %s"}\n' "$(printf %s "$1" | tr -d '\000-\037' | sed 's/[\\"]/\\&/g')"
}

# True once for each name.
first_time() {
    [ ! -e "$data/said-$1" ] && true >"$data/said-$1"
}

# Whether `memvault install` has put hooks in the user's settings, for a Python that is still there.
is_connected_otherwise() {
    line=$(grep -m 1 'memvault hook' "$config/settings.json" 2>/dev/null) || return
    python=$(printf %s "$line" | sed -n "s|.*[\" ]\(/[^\"' ]*\) -E -P -m memvault hook.*|\1|p")
    [ -z "$python" ] || [ -x "$python" ]
}

# Whether this program is a memvault at least as new as the plugin. The answer holds until the program changes.
is_recent() {
    case $1 in "$data"/*) return 1 ;; /*) [ -x "$1" ] || return ;; *) return 1 ;; esac
    note=$data/version-$(printf %s "$1" | cksum | tr ' ' -)
    [ "$note" -nt "$1" ] && [ -z "$is_start" ] || "$1" --version >"$note.$$" 2>/dev/null </dev/null
    [ ! -e "$note.$$" ] || mv -f "$note.$$" "$note"
    read -r _ has <"$note" || return
    [ "$(printf '%s\n' "$has" "$version" | sort -t . -k 1,1n -k 2,2n -k 3,3n | sed 1q)" = "$version" ]
}

# Sets `program` to the user's own memvault, or else to the plugin's. While an update is built, the last one serves.
find_program() {
    for program in "$(command -v memvault)" "$HOME/.local/bin/memvault"; do
        is_recent "$program" && return
    done
    program=$venv/bin/memvault
    if [ -e "$venv/ready" ] && [ -x "$venv/bin/python" ]; then return; fi
    is_wanted=yes
    read -r last 2>/dev/null <"$data/last" && program=$last/bin/memvault && [ -x "$last/bin/python" ] && [ -e "$last/ready" ]
}

# In a session of its own where the system can make one, so that it outlives the client.
in_background() {
    (cd "$data" && exec $(command -v setsid || echo nohup) /bin/sh "$root/plugin/build.sh" "$@" "$root" "$venv") \
        </dev/null >/dev/null 2>&1 &
}

case $1 in mcp | SessionStart) is_start=yes ;; *) is_start= ;; esac
is_wanted= failure=

if is_connected_otherwise; then
    [ "$1" != mcp ] || . "$root/plugin/stand-in.sh"
    if [ "$1" = SessionStart ] && ! grep -q relay.sh "$config/settings.json" && first_time "older-$version"; then
        say "an older memvault is in your settings, and the plugin stands back. Run \`memvault uninstall\` to let it take over."
    fi
    exit 0
fi

find_program || program=
if [ "$1" = mcp ]; then
    [ -z "$is_wanted" ] || in_background build
    [ -n "$program" ] || . "$root/plugin/stand-in.sh"
    [ "$program" != "$venv/bin/memvault" ] || in_background tidy
    MEMVAULT_RELAY=$data/relay/$PPID exec "$program" mcp
fi

if [ "$1" = SessionStart ]; then
    [ -z "$is_wanted" ] || in_background build
    ln -sf "${program:-$venv/bin/memvault}" "$data/bin/memvault"
    [ -z "$CLAUDE_ENV_FILE" ] || printf 'export PATH="$PATH":'"'%s'\n" "$data/bin" >>"$CLAUDE_ENV_FILE"
fi

# News of the install, for a person. A hook has one reply, so a prompt that gets news gets no memories.
case $CLAUDE_CODE_SESSION_ATTENDED:$1 in 0:*) ;; *:SessionStart)
    [ ! -e "$data/failed" ] || failure=" The last try failed: $(cat "$data/failed")"
    [ -n "$program" ] || say "installing itself in the background.${failure:- When that is done, run /memvault:setup.}"
    rm -f "$data/fresh"
    ;;
*:UserPromptSubmit)
    if [ -n "$is_wanted" ] && [ -e "$data/failed" ] && [ ! -d "$data/building" ]; then
        first_time failed && say "version $version couldn't be installed: $(cat "$data/failed")" && exit 0
    elif [ -z "$program" ]; then
        say "still installing ($(tail -n 1 "$data/build.log" 2>/dev/null | cut -c 1-80))"
    elif [ -e "$data/fresh" ] && rm "$data/fresh" && [ ! -d "${MEMVAULT_HOME:-$HOME/.memvault}/projects" ]; then
        say "installed. /memvault:setup gives a project its memory." && exit 0
    fi
    ;;
esac
[ -z "$program" ] || exec "$program" hook
