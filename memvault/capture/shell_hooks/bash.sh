# Bash offers the command only through its history, so whatever HISTCONTROL and HISTIGNORE leave out is not noted.
_memvault_prompt() {
  local code=$? finished=${EPOCHREALTIME:-0} entry count='\#'
  entry=$(HISTTIMEFORMAT= builtin history 1)
  # The count of commands run tells ours from one that another terminal put in a shared history.
  if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)); then count=${count@P}; else count=$entry; fi
  if [[ -n ${_memvault_folder:-} && $entry != "${_memvault_entry:-}" && $count != "${_memvault_count:-}" ]]; then
    (_memvault_send "${entry#*[0-9][* ] }" "$code" "$_memvault_folder" "$finished" </dev/null >/dev/null 2>&1 &)
  fi
  _memvault_entry=$entry _memvault_count=$count _memvault_folder=$PWD
  return "$code"
}

if [[ $- == *i* && ${PROMPT_COMMAND[*]:-} != *_memvault_prompt* ]]; then
  if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then
    PROMPT_COMMAND=(_memvault_prompt ${PROMPT_COMMAND[@]+"${PROMPT_COMMAND[@]}"})
  else
    PROMPT_COMMAND=_memvault_prompt$'\n'${PROMPT_COMMAND:-}
  fi
fi
