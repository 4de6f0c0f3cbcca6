# Completion for bash. Commands, flags and options come from the program itself.

_qrcuda() {
  local program=$1 word=$2 previous=$3 command=() choices pattern
  if ((COMP_CWORD > 1)); then command=("${COMP_WORDS[1]}"); fi
  if ((COMP_CWORD > 2)) && [[ ${COMP_WORDS[1]} == bench ]]; then command+=("${COMP_WORDS[2]}"); fi
  case $previous in
    --backend) choices='auto cpu cuda' ;;
    --linear) choices='auto lu qr' ;;
    --units) choices='si model' ;;
    --solver) choices=$("$program" solvers 2>/dev/null | grep -oP '^\S+(?= [0-9])') ;;
    --option)
      compopt -o nospace 2>/dev/null
      choices=$("$program" solvers 2>/dev/null | grep -oE '^ +[a-z_]+=' | sort -u)
      ;;
    --cases) pattern='!*.[cC][sS][vV]' ;;
    --load | --save) pattern='!*.json' ;;
    --output) pattern='!*.@(csv|json)' ;;
    --plot) pattern='!*.svg' ;;
    --model | --steps | --set | --print | --vary | --staleness | --repeats) return ;;
    --sample | --samples | --seed | --correlate | --estimate | --sd) return ;;
    --minimize | --maximize | --subject-to) return ;;
    *)
      if [[ $word == -* ]]; then
        choices=$("$program" "${command[@]}" --help 2>/dev/null | grep -oE -e '--[a-z-]+')
      elif [[ ${command[*]} == '' || ${command[*]} == bench ]]; then
        choices=$("$program" "${command[@]}" --help | sed -nE '/^Subcommands/I,$s/^  ([a-z]+) .*/\1/p')
      else
        pattern='!*.@(a4c|a4l|nl|json)'
      fi
      ;;
  esac
  if [[ -n $pattern ]]; then
    compopt -o filenames -o plusdirs 2>/dev/null
    mapfile -t COMPREPLY < <(shopt -s extglob; compgen -f -X "$pattern" -- "$word")
  else
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
  fi
}
complete -F _qrcuda qrcuda
