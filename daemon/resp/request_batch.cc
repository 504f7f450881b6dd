#include "daemon/resp/request_batch.h"

#include "daemon/commands/arguments.h"
#include "storage/encoding/coding.h"

namespace hitd::daemon {
namespace {

constexpr size_t kKeepWords = size_t{32} << 10;

}  // namespace

RequestParser::Outcome RequestBatch::Fill(std::string_view input, Space database,
                                          size_t max_words) {
  words_.Clear();
  keys_.clear();
  requests_.clear();
  end_ = 0;
  std::string_view name;
  const Command* command = nullptr;
  while (words_.list.size() < max_words) {
    const size_t first_word = words_.list.size();
    cursor_ = {};
    const RequestParser::Outcome outcome = parser_.Parse(input.substr(end_), cursor_, words_);
    if (outcome != RequestParser::Outcome::kComplete) return outcome;
    const size_t begin = end_;
    end_ += cursor_.offset;
    const Arguments arguments = Arguments(words_.list).subspan(first_word);
    if (arguments.empty()) continue;

    // A pipeline mostly repeats one command.
    if (!SameBytes(arguments[0], name)) {
      name = arguments[0];
      command = FindCommand(name);
    }
    Request& request = requests_.emplace_back();
    request.command = command;
    request.first_word = first_word;
    request.word_count = arguments.size();
    request.first_key = keys_.size();
    request.well_formed = command != nullptr && CollectKeys(*command, arguments, database, keys_);
    if (!request.well_formed) keys_.resize(request.first_key);
    request.key_count = keys_.size() - request.first_key;
    request.begin = begin;
    request.end = end_;
    if (request.well_formed && command->Has(Command::kSelects)) [[unlikely]] {
      // Inside MULTI it takes effect only later, which just a whole transaction can foresee.
      if (max_words != SIZE_MAX) break;
      database = ParseDatabase(arguments[1]).value_or(database);
    }
  }
  return RequestParser::Outcome::kComplete;
}

bool RequestBatch::IsUnfinished(std::string_view input, ParseCursor& cursor) {
  words_.Clear();
  return parser_.Parse(input, cursor, words_) == RequestParser::Outcome::kIncomplete;
}

void RequestBatch::Shrink() {
  if (words_.list.capacity() <= kKeepWords) return;
  words_ = Words();
  keys_ = std::vector<Key>();
  requests_ = std::vector<Request>();
}

}  // namespace hitd::daemon
