#include "daemon/memcached/memcached_batch.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "storage/encoding/coding.h"

namespace hitd::daemon {
namespace {

constexpr size_t kBatchRequests = 64;
constexpr size_t kMaxKeyBytes = 250;

// The words are memcached's, because clients match on them.
constexpr std::string_view kUnknown = "ERROR";
constexpr std::string_view kBadLine = "CLIENT_ERROR bad command line format";
constexpr std::string_view kBadExpiry = "CLIENT_ERROR invalid exptime argument";

struct Grammar {
  std::string_view name;
  Verb verb;
  size_t least_words;  // After the name, and without `noreply`.
  size_t most_words;
};

constexpr std::array kGrammars = {
    Grammar{"incr", Verb::kIncr, 2, 2},
    Grammar{"get", Verb::kGet, 1, SIZE_MAX},
    Grammar{"set", Verb::kSet, 4, 4},
    Grammar{"decr", Verb::kDecr, 2, 2},
    Grammar{"add", Verb::kAdd, 4, 4},
    Grammar{"gets", Verb::kGets, 1, SIZE_MAX},
    Grammar{"cas", Verb::kCas, 5, 5},
    Grammar{"delete", Verb::kDelete, 1, 2},
    Grammar{"touch", Verb::kTouch, 2, 2},
    Grammar{"gat", Verb::kGat, 1, SIZE_MAX},
    Grammar{"gats", Verb::kGats, 1, SIZE_MAX},
    Grammar{"replace", Verb::kReplace, 4, 4},
    Grammar{"append", Verb::kAppend, 4, 4},
    Grammar{"prepend", Verb::kPrepend, 4, 4},
    Grammar{"flush_all", Verb::kFlushAll, 0, 1},
    Grammar{"stats", Verb::kStats, 0, 0},
    Grammar{"version", Verb::kVersion, 0, SIZE_MAX},
    Grammar{"verbosity", Verb::kVerbosity, 1, 1},
    Grammar{"quit", Verb::kQuit, 0, SIZE_MAX},
};

template <typename Number>
bool ParseNumber(std::string_view text, Number& number) {
  if (text.starts_with('+')) text.remove_prefix(1);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

bool IsStorage(Verb verb) { return verb >= Verb::kSet && verb <= Verb::kCas; }

}  // namespace

[[gnu::flatten]] MemcachedBatch::Rest MemcachedBatch::Fill(std::string_view input) {
  keys_.clear();
  requests_.clear();
  for (end_ = 0; requests_.size() < kBatchRequests && end_ < input.size();) {
    const size_t line_size = input.substr(end_, max_line_bytes()).find('\n');
    if (line_size == std::string_view::npos) {
      return {input.size() - end_ < max_line_bytes() ? Rest::Is::kUnfinishedLine
                                                     : Rest::Is::kOverlongLine};
    }
    const size_t data_at = end_ + line_size + 1;
    MemcachedRequest& request = requests_.emplace_back();
    request.first_key = keys_.size();
    request.begin = end_;
    request.end = data_at;
    std::string_view error = ParseLine(input.substr(end_, line_size), request);
    if (error.empty() && IsStorage(request.verb)) {
      if (request.end > input.size()) {
        const Rest rest{Rest::Is::kUnfinishedData, request.end - request.begin};
        requests_.pop_back();
        return rest;
      }
      request.data = input.substr(data_at, request.end - data_at - 2);
      if (input.substr(request.end - 2, 2) != "\r\n") error = "CLIENT_ERROR bad data chunk";
    }
    if (!error.empty()) {
      request.verb = Verb::kRejected;
      request.data = error;
      keys_.resize(request.first_key);
    }
    request.key_count = keys_.size() - request.first_key;
    end_ = request.end;
  }
  return {};
}

std::string_view MemcachedBatch::ParseLine(std::string_view line, MemcachedRequest& request) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  words_.clear();
  // The words are too short for a library search to pay.
  for (size_t begin = 0, end = 0; begin < line.size(); begin = ++end) {
    while (end < line.size() && line[end] != ' ') ++end;
    if (end > begin) words_.emplace_back(line.data() + begin, end - begin);
  }
  if (words_.empty()) return kUnknown;
  const auto* grammar = std::ranges::find_if(
      kGrammars, [&](const Grammar& each) { return SameBytes(each.name, words_[0]); });
  if (grammar == kGrammars.end()) return kUnknown;

  Words words = Words(words_).subspan(1);
  const bool may_be_silent = grammar->most_words != SIZE_MAX && grammar->verb != Verb::kStats;
  // Any other word in the place of `noreply` is ignored, as memcached ignores it.
  const size_t most_words = grammar->most_words + (may_be_silent ? 1 : 0);
  if (words.size() < grammar->least_words || words.size() > most_words) return kUnknown;
  request.verb = grammar->verb;
  const size_t key_words = request.verb == Verb::kDelete ? 1 : 0;
  request.noreply = may_be_silent && words.size() > key_words && words.back() == "noreply";
  if (request.noreply && words.size() > grammar->least_words) words = words.first(words.size() - 1);

  if (request.verb <= Verb::kGats) return ParseRetrieval(words, request);
  if (IsStorage(request.verb)) return ParseStorage(words, request);
  if (request.verb <= Verb::kDelete) return ParseOnOneKey(words, request);
  if (request.verb == Verb::kFlushAll && !words.empty() && !ParseNumber(words[0], request.expiry))
    return kBadExpiry;
  return request.verb == Verb::kVerbosity && !ParseNumber(words[0], request.flags) ? kBadLine : "";
}

std::string_view MemcachedBatch::ParseRetrieval(Words words, MemcachedRequest& request) {
  if (request.verb >= Verb::kGat) {
    if (!ParseNumber(words[0], request.expiry)) return kBadExpiry;
    words = words.subspan(1);
  }
  return std::ranges::all_of(words, [this](std::string_view name) { return AddKey(name); })
             ? ""
             : kBadLine;
}

std::string_view MemcachedBatch::ParseStorage(Words words, MemcachedRequest& request) {
  int32_t size = 0;
  if (!ParseNumber(words[3], size) || size < 0) return kBadLine;
  // Whatever else is wrong, the data is skipped. It must never be read as commands.
  request.end += static_cast<size_t>(size) + 2;
  if (!AddKey(words[0]) || !ParseNumber(words[1], request.flags) ||
      !ParseNumber(words[2], request.expiry) ||
      (request.verb == Verb::kCas && !ParseNumber(words[4], request.number))) {
    return kBadLine;
  }
  return static_cast<size_t>(size) > limits_.value_bytes ? kTooLarge : "";
}

std::string_view MemcachedBatch::ParseOnOneKey(Words words, MemcachedRequest& request) {
  if (request.verb == Verb::kDelete && words.size() > 1 && (words[1] != "0" || words.size() > 2)) {
    return "CLIENT_ERROR bad command line format.  Usage: delete <key> [noreply]";
  }
  if (!AddKey(words[0])) return kBadLine;
  if (request.verb == Verb::kDelete) return "";
  if (request.verb == Verb::kTouch) return ParseNumber(words[1], request.expiry) ? "" : kBadExpiry;
  return ParseNumber(words[1], request.number) ? "" : "CLIENT_ERROR invalid numeric delta argument";
}

bool MemcachedBatch::AddKey(std::string_view name) {
  if (name.size() > kMaxKeyBytes) return false;
  keys_.emplace_back(database_, name);
  return true;
}

}  // namespace hitd::daemon
