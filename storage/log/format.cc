#include "storage/log/format.h"

#include <algorithm>
#include <random>

#include <fmt/format.h>
#include <xxhash.h>

#include "storage/encoding/coding.h"

namespace hitd {
namespace {

constexpr std::string_view kMagic = "hitd-log";
constexpr size_t kCheckedSegmentBytes = SegmentHeader::kBytes - sizeof(uint64_t);
constexpr size_t kCheckedFrameBytes = Frame::kHeaderBytes - sizeof(uint32_t);

uint64_t Checksum(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

uint32_t HeaderChecksum(const char* header, uint64_t seed) {
  return static_cast<uint32_t>(Checksum({header, kCheckedFrameBytes}, seed));
}

}  // namespace

StoreId RandomStoreId() {
  std::random_device device;
  StoreId id;
  std::ranges::generate(id, [&] { return static_cast<uint8_t>(device()); });
  // The marks of a random UUID.
  id[6] = (id[6] & 0x0f) | 0x40;
  id[8] = (id[8] & 0x3f) | 0x80;
  return id;
}

std::string FormatStoreId(const StoreId& id) {
  std::string text;
  for (size_t i = 0; i < id.size(); ++i) {
    text += fmt::format("{}{:02x}", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", id[i]);
  }
  return text;
}

absl::Status CheckFormatVersion(uint32_t version, const Path& where) {
  if (version == kFormatVersion) return absl::OkStatus();
  return absl::FailedPreconditionError(
      fmt::format("{} has format version {}, and this hitd reads version {}; upgrade hitd",
                  where.string(), version, kFormatVersion));
}

std::array<char, SegmentHeader::kBytes> SegmentHeader::Encode() const {
  std::array<char, kBytes> bytes{};
  char* out = PutBytes(bytes.data(), kMagic);
  out = PutFixed(out, version);
  out = PutFixed(out, store_id);
  out = PutFixed(out, number);
  PutFixed(out, Checksum({bytes.data(), kCheckedSegmentBytes}, 0));
  return bytes;
}

std::optional<SegmentHeader> SegmentHeader::Decode(std::string_view bytes) {
  Decoder in(bytes);
  if (in.Bytes(kMagic.size()) != kMagic) return std::nullopt;
  const SegmentHeader header{in.Fixed<uint32_t>(), in.Fixed<StoreId>(), in.Fixed<uint64_t>()};
  const auto checksum = in.Fixed<uint64_t>();
  if (!in.ok() || checksum != Checksum(bytes.substr(0, kCheckedSegmentBytes), 0)) {
    return std::nullopt;
  }
  return header;
}

uint64_t SegmentHeader::Salt() const {
  return GetFixed<uint64_t>(Encode().data() + kCheckedSegmentBytes);
}

void Frame::EncodeHeader(uint64_t salt, char* out) const {
  char* next = PutFixed(out, static_cast<uint32_t>(payload.size()));
  next = PutFixed(next, sequence);
  next = PutFixed(next, synced_sequence);
  next = PutFixed(next, time_ms);
  next = PutFixed(next, Checksum(payload, salt + offset));
  PutFixed(next, HeaderChecksum(out, salt + offset));
}

std::optional<uint32_t> Frame::DecodePayloadSize(uint64_t salt, uint64_t offset,
                                                 std::string_view header) {
  if (header.size() < kHeaderBytes || GetFixed<uint32_t>(header.data() + kCheckedFrameBytes) !=
                                          HeaderChecksum(header.data(), salt + offset)) {
    return std::nullopt;
  }
  return GetFixed<uint32_t>(header.data());
}

std::optional<Frame> Frame::Decode(uint64_t salt, uint64_t offset, std::string_view bytes) {
  Decoder in(bytes.substr(sizeof(uint32_t)));
  const Frame frame{offset, in.Fixed<uint64_t>(), in.Fixed<uint64_t>(), in.Fixed<int64_t>(),
                    bytes.substr(kHeaderBytes)};
  if (in.Fixed<uint64_t>() != Checksum(frame.payload, salt + offset)) return std::nullopt;
  return frame;
}

}  // namespace hitd
