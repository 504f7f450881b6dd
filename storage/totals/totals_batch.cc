#include "storage/totals/totals_batch.h"

#include <rocksdb/write_batch.h>

#include "storage/encoding/value_coding.h"

namespace hitd {

TotalsBatch::TotalsBatch(size_t expected_bytes)
    : batch_(std::make_unique<rocksdb::WriteBatch>(expected_bytes)) {}
TotalsBatch::TotalsBatch(TotalsBatch&&) noexcept = default;
TotalsBatch& TotalsBatch::operator=(TotalsBatch&&) noexcept = default;
TotalsBatch::~TotalsBatch() = default;

bool TotalsBatch::empty() const { return batch_->Count() == 0; }
size_t TotalsBatch::size_bytes() const { return batch_->GetDataSize(); }

void TotalsBatch::Set(Space space, std::string_view name, const Value& value) {
  const size_t needed = 1 + name.size() + value.bytes.size() + kMaxValueOverheadBytes;
  if (scratch_.size() < needed) scratch_.resize(needed);
  char* row_end = PutBytes(PutFixed(scratch_.data(), space), name);
  const std::string_view row(scratch_.data(), row_end);
  value.exists() ? Put(row, {row_end, PutValue(row_end, value)}) : Delete(row);
}

// A batch without a size limit refuses only what is over 4 GiB.
void TotalsBatch::Put(std::string_view row, std::string_view bytes) {
  batch_->Put(row, bytes).PermitUncheckedError();
}

void TotalsBatch::Delete(std::string_view row) { batch_->Delete(row).PermitUncheckedError(); }

void TotalsBatch::Clear(std::string_view first_row, std::string_view end_row) {
  batch_->DeleteRange(first_row, end_row).PermitUncheckedError();
  PurgeAfterwards(first_row, end_row);
}

void TotalsBatch::PurgeAfterwards(std::string_view first_row, std::string_view end_row) {
  purged_.push_back({std::string(first_row), std::string(end_row)});
}

}  // namespace hitd
