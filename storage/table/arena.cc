#include "storage/table/arena.h"

#include <new>
#include <utility>

namespace hitd {

void Arena::AddChunk() {
  if (free_ids_.empty()) {
    if (chunks_.size() == kMaxChunks) throw std::bad_alloc();
    free_ids_.push_back(static_cast<uint32_t>(chunks_.size()));
    chunks_.emplace_back();
  }
  order_.push_back(free_ids_.back());
  free_ids_.pop_back();
  chunks_[order_.back()] = {spare_.data() != nullptr ? std::move(spare_) : Pages(chunk_bytes_)};
}

void Arena::PeekOldest(size_t limit, std::vector<EntryRef>& refs) const {
  refs.clear();
  if (order_.empty()) return;
  const uint32_t id = order_.front();
  for (size_t offset = chunks_[id].begin; offset < chunks_[id].end && refs.size() < limit;) {
    refs.push_back(MakeRef(id, offset));
    offset += At(refs.back())->size_bytes();
  }
}

void Arena::PopOldest() {
  const uint32_t id = order_.front();
  Chunk& chunk = chunks_[id];
  const size_t size_bytes = At(MakeRef(id, chunk.begin))->size_bytes();
  chunk.begin += size_bytes;
  entry_bytes_ -= size_bytes;
  if (chunk.begin < chunk.end) return;
  spare_ = Pages(std::move(chunk.pages));
  order_.pop_front();
  free_ids_.push_back(id);
}

}  // namespace hitd
