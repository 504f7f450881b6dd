#include "storage/totals/rows.h"

#include <fmt/format.h>

#include "storage/encoding/coding.h"
#include "storage/status_macros.h"

namespace hitd {

std::string TotalsState::Encode() const {
  ByteBuffer bytes;
  char* out = PutFixed(bytes.Room(sizeof(kFormatVersion) + sizeof(TotalsState)), kFormatVersion);
  out = PutFixed(out, store_id);
  for (const uint64_t number : {position.segment, position.offset, position.sequence}) {
    out = PutFixed(out, number);
  }
  for (const Census& census : censuses) {
    out = PutFixed(PutFixed(PutFixed(out, census.keys), census.expiring_keys), census.value_bytes);
  }
  bytes.EndAt(PutFixed(out, commit_count));
  history.Encode(bytes);
  return std::string(bytes.view());
}

absl::StatusOr<TotalsState> TotalsState::Decode(std::string_view bytes, const Path& where) {
  Decoder in(bytes);
  HITD_RETURN_IF_ERROR(CheckFormatVersion(in.Fixed<uint32_t>(), where));
  TotalsState state{in.Fixed<StoreId>(),
                    {in.Fixed<uint64_t>(), in.Fixed<uint64_t>(), in.Fixed<uint64_t>()}};
  for (Census& census : state.censuses) {
    census = {in.Fixed<uint64_t>(), in.Fixed<uint64_t>(), in.Fixed<uint64_t>()};
  }
  state.commit_count = in.Fixed<uint64_t>();
  state.history = Catalog::Decode(in);
  while (!in.done()) {
    if (in.Fixed<uint8_t>() != 0) in.Fail();
  }
  if (in.ok()) return state;
  return absl::DataLossError(fmt::format("{} is damaged: its state is malformed", where.string()));
}

}  // namespace hitd
