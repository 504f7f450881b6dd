# Prints a program's completion for bash.

function print_command(c,    r, options, takes, operand) {
  for (r = 1; r <= rows[c]; r++) {
    if (!is_option(c, r)) {
      if (value_kind(c, r) != "") operand = value_kind(c, r)
      continue
    }
    options = joined(options, flags[c, r])
    if (argument[c, r] != "") takes = joined(takes, valued(c, r))
  }
  print "    " (c ? name[c] : "*") ")"
  print "      options='" options "'"
  print "      valued=' " takes " '"
  print "      operand='" (c == 0 && commands ? "subcommands" : operand) "' ;;"
}

# Such as "-o:files --output:files".
function valued(c, r) {
  return replaced(flags[c, r], " ", ":" value_kind(c, r) " ") ":" value_kind(c, r)
}

BEGIN {
  read_program()
  for (c = 1; c <= commands; c++) names = joined(names, name[c])
  function_name = "_" replaced(program, "-", "_")
  print "# Completion for " program ", generated from its --help.\n"
  print function_name "() {"
  print "  local current=$2 previous=$3 subcommands='" names "'"
  print "  local word subcommand='' options valued operand kind"
  print "  for word in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do"
  print "    if [[ -z $subcommand && \" $subcommands \" == *\" $word \"* ]]; then subcommand=$word; fi"
  print "  done"
  print "  case $subcommand in"
  for (c = 1; c <= commands; c++) print_command(c)
  print_command(0)
  print "  esac"
  print "  # bash makes three words of --option=value."
  print "  if [[ $previous == = ]]; then previous=${COMP_WORDS[COMP_CWORD - 2]}; fi"
  print "  if [[ $valued == *\" $previous:\"* ]]; then"
  print "    kind=${valued#*\" $previous:\"}"
  print "    kind=${kind%% *}"
  print "  elif [[ $current == -* ]]; then"
  print "    kind=options"
  print "  else"
  print "    kind=$operand"
  print "  fi"
  print "  COMPREPLY=()"
  print "  case $kind in"
  print "    options | subcommands) mapfile -t COMPREPLY < <(compgen -W \"${!kind}\" -- \"$current\") ;;"
  print "    '{'*) mapfile -t COMPREPLY < <(compgen -W \"${kind//[{,\\}]/ }\" -- \"$current\") ;;"
  print "    files) compopt -o default ;;"
  print "    folders) compopt -o dirnames ;;"
  print "  esac"
  print "}\n"
  print "complete -F " function_name " " program
}
