#include "storage/history/catalog.h"

#include <algorithm>

namespace hitd {
namespace {

class Encoder {
 public:
  explicit Encoder(ByteBuffer& out) : out_(out) {}

  template <typename... Numbers>
  void Put(Numbers... numbers) {
    (out_.EndAt(PutSigned(out_.Room(kMaxVarintBytes), static_cast<int64_t>(numbers))), ...);
  }
  void PutText(std::string_view text) {
    out_.EndAt(PutString(out_.Room(kMaxVarintBytes + text.size()), text));
  }

 private:
  ByteBuffer& out_;
};

template <typename... Numbers>
void Get(Decoder& in, Numbers&... numbers) {
  ((numbers = static_cast<Numbers>(in.Signed())), ...);
}

template <typename GetOne>
void GetList(Decoder& in, GetOne get_one) {
  for (int64_t left = in.Signed(); left > 0 && in.ok(); --left) get_one();
}

}  // namespace

void Catalog::Encode(ByteBuffer& out) const {
  Encoder encoder(out);
  for (const Unit unit : kUnits)
    encoder.Put(rules.settings.keep[unit].count(), dropped_until[unit]);
  for (const auto* prefixes : {&rules.settings.included, &rules.settings.excluded}) {
    encoder.Put(prefixes->size());
    for (const std::string& prefix : *prefixes) encoder.PutText(prefix);
  }
  encoder.Put(rules.eras.size());
  for (const Era& era : rules.eras) {
    encoder.Put(era.since);
    encoder.PutText(era.zone);
  }
  encoder.Put(next_run_id, trusted_ms, open_minute, erased_sequence, zone_changes,
              feed_since.value_or(-1));
  encoder.Put(runs.size());
  for (const Run& run : runs) {
    encoder.Put(run.id, run.tier, run.base, run.first, run.last, run.size_bytes, run.version);
  }
}

Catalog Catalog::Decode(Decoder& in) {
  Catalog catalog;
  HistorySettings& settings = catalog.rules.settings;
  for (const Unit unit : kUnits) {
    settings.keep[unit] = std::chrono::minutes(in.Signed());
    Get(in, catalog.dropped_until[unit]);
  }
  for (auto* prefixes : {&settings.included, &settings.excluded}) {
    GetList(in, [&] { prefixes->emplace_back(in.String()); });
  }
  GetList(in, [&] { catalog.rules.eras.push_back({in.Signed(), std::string(in.String())}); });
  Get(in, catalog.next_run_id, catalog.trusted_ms, catalog.open_minute, catalog.erased_sequence,
      catalog.zone_changes);
  if (const int64_t since = in.Signed(); since >= 0) catalog.feed_since = since;
  GetList(in, [&] {
    Run& run = catalog.runs.emplace_back();
    Get(in, run.id, run.tier, run.base, run.first, run.last, run.size_bytes, run.version);
    if (run.tier > Run::kFeed) in.Fail();
  });
  return catalog;
}

HistoryRules Catalog::RulesFor(const HistorySettings& settings, const std::string& zone,
                               Minute now) const {
  if (rules.eras.empty() || history_bytes() == 0) return {settings, {{kFirstMinute, zone}}};
  HistoryRules result{settings, rules.eras};
  std::vector<Era>& eras = result.eras;
  if (eras.back().zone == zone) return result;
  while (eras.size() > 1 && eras.back().since >= now) eras.pop_back();
  if (eras.back().zone != zone) eras.push_back({now, zone});
  return result;
}

uint64_t Catalog::history_bytes() const {
  uint64_t bytes = 0;
  for (const Run& run : runs) bytes += run.tier == Run::kFeed ? 0 : run.size_bytes;
  return bytes;
}

}  // namespace hitd
