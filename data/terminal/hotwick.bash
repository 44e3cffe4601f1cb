# Completes hotwick. Needs bash-completion.
_hotwick() {
  local cur prev words cword i
  _init_completion || return

  for ((i = 1; i < COMP_CWORD; i++)); do
    if [[ ${COMP_WORDS[i]} == -- ]]; then
      _command_offset $((i + 1))
      return
    fi
  done
  if [[ $cur == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W '--help --version' -- "$cur")
  else
    _filedir
  fi
}
complete -F _hotwick hotwick
