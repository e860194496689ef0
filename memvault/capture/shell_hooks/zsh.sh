_memvault_preexec() {
  typeset -g _memvault_command=$1 _memvault_folder=$PWD
}

_memvault_precmd() {
  local code=$? finished=${EPOCHREALTIME:-0}
  emulate -L zsh -o no_bg_nice
  if [[ -n ${_memvault_command:-} && $_memvault_command != ' '* ]]; then
    (_memvault_send "$_memvault_command" "$code" "$_memvault_folder" "$finished" </dev/null >/dev/null 2>&1 &)
  fi
  _memvault_command=
}

zmodload zsh/datetime 2>/dev/null
autoload -Uz add-zsh-hook
add-zsh-hook preexec _memvault_preexec
add-zsh-hook precmd _memvault_precmd
