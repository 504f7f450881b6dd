# Prints a program's completion for zsh.

function quoted(string) { return "'" replaced(string, "'", "'\\''") "'" }

function escaped(string) {
  string = replaced(replaced(string, "\\", "\\\\"), ":", "\\:")
  return replaced(replaced(string, "[", "\\["), "]", "\\]")
}

# An empty list, since with no action at all zsh would not insert an option in an operand's place.
function action(c, r,    kind) {
  kind = value_kind(c, r)
  if (kind ~ /^[{]/) return "(" replaced(substr(kind, 2, length(kind) - 2), ",", " ") ")"
  return kind == "folders" ? "_files -/" : kind == "files" ? "_files" : "( )"
}

# Every option may be repeated, as some are meant to be.
function print_specs(c, indent,    r, names, count, n, spec) {
  for (r = 1; r <= rows[c]; r++) {
    if (!is_option(c, r)) {
      print indent quoted(":" escaped(text[c, r]) ":" action(c, r)) " \\"
      continue
    }
    count = split(flags[c, r], names)
    for (n = 1; n <= count; n++) {
      spec = (excludes[c, r] == "" ? "" : "(" excludes[c, r] ")") "*" names[n]
      if (argument[c, r] != "") spec = spec (names[n] ~ /^--/ ? "=" : "+")
      spec = spec "[" escaped(text[c, r]) "]"
      if (argument[c, r] != "") spec = spec ":" escaped(argument[c, r]) ":" action(c, r)
      print indent quoted(spec) " \\"
    }
  }
}

function print_subcommands(    c) {
  print "case $state in"
  print "  subcommand)"
  print "    local -a subcommands=("
  for (c = 1; c <= commands; c++) print "      " quoted(name[c] ":" summary[c])
  print "    )"
  print "    _describe subcommand subcommands ;;"
  print "  rest)"
  print "    case $words[1] in"
  for (c = 1; c <= commands; c++) {
    print "      " name[c] ") _arguments -S \\"
    print_specs(c, "        ")
    print "        '*: :( )' ;;"
  }
  print "    esac ;;"
  print "esac"
}

BEGIN {
  read_program()
  print "#compdef " program
  print "# Generated from the program's --help.\n"
  print "local curcontext=$curcontext state state_descr line"
  print "local -A opt_args"
  print "_arguments -C -S \\"
  print_specs(0, "  ")
  print commands ? "  ':subcommand:->subcommand' '*::argument:->rest' && return" : "  && return"
  if (commands) print_subcommands()
}
