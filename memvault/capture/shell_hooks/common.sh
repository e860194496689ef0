# Everything here runs in the background, so the prompt never waits. Python starts only inside a project.

# Whether folder $1 is in a registered project that isn't paused. Where the shell can't tell, memvault decides.
_memvault_in_project() {
  local folder link line record keys
  folder=$1
  keys=
  while [ -n "$folder" ]; do
    keys="$keys\"$folder\"
\"$folder/.git\"
"
    if [ -f "$folder/.git" ]; then  # a worktree or a submodule
      IFS= read -r link < "$folder/.git"
      link=${link#gitdir: }
      case $link in /*) keys="$keys\"${link%/worktrees/*}\"
" ;; *) return 0 ;; esac
    fi
    [ -e "$folder/.git" ] && break
    folder=${folder%/*}
  done
  for record in "$_memvault_home"/projects/*/project.json; do
    [ -f "$record" ] || continue
    while read -r line; do
      case $line in
        *\\*) case $keys in *"${line%%\\*}"*) ;; *) continue ;; esac ;;  # JSON escapes non-ASCII names
        \"*) case $keys in *"${line%,}"*) ;; *) continue ;; esac ;;
        *) continue ;;
      esac
      [ -e "${record%/*}/state/paused-capture" ] || return 0
    done < "$record"
  done
  return 1
}

# Arguments: the command line, its exit status, the folder it was typed in, the time it ended.
_memvault_send() {
  [ -n "${ZSH_VERSION:-}" ] && emulate -L sh
  local folder
  [ -e "$_memvault_home/paused-capture" ] && return
  folder=$(builtin cd -P ${ZSH_VERSION:+-q} -- "$3" && builtin pwd -P) && _memvault_in_project "$folder" || return
  # A pipe, since arguments show in the process list and a here-string may be a file.
  builtin printf '%s' "$1" | MEMVAULT_HOME=$_memvault_home "${_memvault_program[@]}" \
    shell-note --status "$2" --finished "${4/,/.}" -- "$folder"
}
