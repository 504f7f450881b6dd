# Reads the --help of a program and of its subcommands, for the scripts beside this one. They are
# all that the man pages and the completions are made from, which therefore cannot fall behind.
#
# Run it with -v path=PROGRAM, and with HOME=/HOME so that a default names nobody's home folder.
# Command 0 is the program, and 1 to `commands` are its subcommands. For command c it fills:
#   name[c], summary[c], about[c], usage[c], notes[c]
#   rows[c], and for each row r of options and operands:
#     flags[c, r] ("-h --help", or an operand's name), argument[c, r], preset[c, r], variable[c, r],
#     excludes[c, r], text[c, r]

function read_program(    c) {
  program = path
  sub(/.*\//, "", program)
  for (c = 0; c <= commands; c++) read_command(c)
}

function read_command(c,    run, lines, count, line, i, section) {
  run = "'" path "' " name[c] " --help"
  while ((run | getline line) > 0) {
    gsub(/\/HOME/, "~", line)
    sub(/ +$/, "", line)
    lines[++count] = line
  }
  if (close(run) != 0) fail(run " failed")

  section = "about"
  for (i = 1; i <= count; i++) {
    line = lines[i]
    if (section == "about" && line ~ "^(Usage: )?([^ ]*/)?" program " (.* )?\\[OPTIONS\\]") {
      usage[c] = substr(line, index(line, "[OPTIONS]"))
      section = "gap"
    } else if (section == "about") {
      if (line != "") about[c] = about[c] line "\n"
    } else if (section == "notes") {
      notes[c] = notes[c] line "\n"
    } else if (line == "") {
      section = "gap"
    } else if (section != "gap") {
      i = read_row(c, section, lines, i)
    } else if (tolower(line) ~ /^(options|positionals|subcommands):$/) {
      section = tolower(line)
    } else {
      section = "notes"
      notes[c] = line "\n"
    }
  }
  if (!rows[c]) fail("found no options in the output of " run)
}

function continues(line) { return match(line, /^ +/) && RLENGTH >= 30 }

# The description starts at column 31: on the same line, or below a head that is too long for that.
# Returns the number of the row's last line.
function read_row(c, section, lines, i,    head, description, words) {
  head = lines[i]
  if (substr(head, 30, 1) == " " && (substr(head, 29, 1) == " " || !continues(lines[i + 1]))) {
    description = substr(head, 31)
    head = substr(head, 1, 30)
  }
  while (continues(lines[i + 1])) description = description " " substr(lines[++i], 31)
  sub(/^ +/, "", description)
  if (section == "subcommands:") {
    split(head, words)
    if (c == 0) name[++commands] = words[1]
    if (c == 0) summary[commands] = description
  } else {
    text[c, ++rows[c]] = description
    read_head(c, rows[c], head)
  }
  return i
}

# Such as: --ttl DURATION=1h (Env:TTL) Excludes: --keep-ttl
function read_head(c, r, head,    words, count, w, word, list) {
  # A check follows its type, as in TEXT:FILE or UINT:UINT in [1 - 9].
  sub(/:[A-Z]+ in \[[^]]*\]/, "", head)
  sub(/ TEXT:/, " ", head)
  count = split(head, words)
  for (w = 1; w <= count; w++) {
    word = words[w]
    if (word ~ /^(Excludes|Needs):$/) {
      list = word
    } else if (list != "") {
      if (list == "Excludes:") excludes[c, r] = joined(excludes[c, r], word)
    } else if (w == 1 || word ~ /^-/) {
      gsub(/,$|[{][^}]*[}]/, "", word)
      gsub(/,/, " ", word)
      flags[c, r] = joined(flags[c, r], word)
    } else if (word ~ /^\(Env:/) {
      variable[c, r] = substr(word, 6, length(word) - 6)
    } else if (word ~ /^\[.*\]$/) {
      preset[c, r] = substr(word, 2, length(word) - 2)
    } else if (word != "REQUIRED" && word != "..." && argument[c, r] == "") {
      if (match(word, /=/)) {
        preset[c, r] = substr(word, RSTART + 1)
        word = substr(word, 1, RSTART - 1)
      }
      argument[c, r] = word
    }
  }
}

function joined(list, word) { return list == "" ? word : list " " word }

function is_option(c, r) { return flags[c, r] ~ /^-/ }

# What a shell can offer for a row's value: "folders", "files", "{one,of,these}" or "".
function value_kind(c, r,    what) {
  if (argument[c, r] ~ /^[{]/) return argument[c, r]
  what = is_option(c, r) ? argument[c, r] : flags[c, r]
  return what ~ /^(DIR|DEST|FOLDER)$/ ? "folders" : what ~ /^(FILE|PATH)$/ ? "files" : ""
}

# gsub() for plain text, since awks differ over backslashes in its replacement.
function replaced(string, old, new,    done, at) {
  while ((at = index(string, old)) > 0) {
    done = done substr(string, 1, at - 1) new
    string = substr(string, at + length(old))
  }
  return done string
}

function fail(message) {
  print "read_help.awk: " message > "/dev/stderr"
  exit 1
}
