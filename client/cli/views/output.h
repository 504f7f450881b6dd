// Where a view goes. This folder turns plain data into text, for `hit` and `hit-fleet` alike.

#pragma once

#include <string>

#include "client/cli/json.h"
#include "client/terminal/screen.h"

namespace hitd {

enum class Format { kTerminal, kPlain, kJson, kCsv };

struct Output {
  // Stdout as it is now, given the flags --json and --csv.
  static Output Standard(bool json, bool csv);

  // `object`, followed by `more_json`.
  JsonObject Completed(JsonObject object) const;

  Format format = Format::kPlain;
  bool is_terminal = false;  // CSV has a key's exact bytes, but not here.
  Screen screen;
  JsonObject more_json;  // Joins a view's object, or each object of an array.
};

struct Rendered {
  std::string text;  // For stdout.
  std::string note;  // For stderr, if not empty: a caveat that the format has no place for.
};

}  // namespace hitd
