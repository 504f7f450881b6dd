# Prints a program's man page. It also takes -v version=..., -v programs="ALL OF THEM", and
# -v title="what it is, for whatis".

function roff(string) {
  string = replaced(replaced(string, "\\", "\\e"), "-", "\\-")
  string = replaced(replaced(replaced(string, "'", "\\(aq"), "`", "\\(ga"), "~", "\\(ti")
  return string ~ /^\./ ? "\\&" string : string
}

# Indented lines are examples, and keep their shape.
function print_prose(prose,    lines, count, i, in_example, is_example) {
  count = split(prose, lines, "\n")
  for (i = 1; i < count; i++) {
    is_example = lines[i] ~ /^ /
    if (is_example != in_example) print is_example ? ".nf" : ".fi"
    in_example = is_example
    if (lines[i] == "") continue
    if (i == 1 || lines[i - 1] == "") print ".PP"
    else if (!is_example && lines[i - 1] ~ /\.$/) print ".br"
    print roff(lines[i])
  }
  if (in_example) print ".fi"
}

# A subcommand does not repeat what the program's own options say.
function is_shared(c, r,    own) {
  for (own = 1; c > 0 && own <= rows[0]; own++) {
    if (flags[0, own] == flags[c, r] && text[0, own] == text[c, r]) return 1
  }
  return 0
}

function print_rows(c,    r, head, body) {
  for (r = 1; r <= rows[c]; r++) {
    if (is_shared(c, r)) continue
    head = (is_option(c, r) ? "\\fB" : "\\fI") roff(replaced(flags[c, r], " ", ", ")) "\\fR"
    if (argument[c, r] != "") head = head " \\fI" roff(argument[c, r]) "\\fR"
    body = text[c, r] (text[c, r] ~ /\.$/ ? "" : ".")
    if (preset[c, r] != "") body = body " Default: " preset[c, r] "."
    if (variable[c, r] != "") body = body " Also read from $" variable[c, r] "."
    if (excludes[c, r] != "") body = body " Not with " replaced(excludes[c, r], " ", " or ") "."
    print ".TP\n" head "\n" roff(body)
  }
}

function print_see_also(    others, count, i, list) {
  count = split(programs, others)
  for (i = 1; i <= count; i++) {
    if (others[i] != program) list = list (list == "" ? "" : ",\n") ".BR " roff(others[i]) " (1)"
  }
  print ".SH SEE ALSO\n" list
  print ".PP\nThe full manual is installed in\n.IR share/doc/hitd ."
}

BEGIN {
  read_program()
  printf ".TH %s 1 \"\" \"hitd %s\" \"hitd manual\"\n", toupper(program), version
  print ".nh\n.ad l"
  print ".SH NAME\n" roff(program) " \\- " roff(title)
  print ".SH SYNOPSIS\n.B " roff(program) "\n" roff(usage[0])
  print ".SH DESCRIPTION"
  print_prose(about[0])
  print_prose(notes[0])
  print ".SH OPTIONS"
  print_rows(0)
  if (commands) print ".SH COMMANDS"
  for (c = 1; c <= commands; c++) {
    print ".SS " roff(program " " name[c] " " usage[c])
    print_prose(about[c])
    print_rows(c)
    print_prose(notes[c])
  }
  print_see_also()
}
