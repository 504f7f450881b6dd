#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace hitd {
inline namespace api {

// The fields of a reply to INFO.
class ServerInfo {
 public:
  explicit ServerInfo(std::string_view reply);

  // Empty if the field is missing.
  std::string Text(std::string_view name) const;

  // Nothing if the field is missing or is not an integer.
  std::optional<int64_t> Integer(std::string_view name) const;

  static constexpr int kDatabases = 16;

  // In one database, and in all.
  int64_t KeyCount(int database) const;
  int64_t KeyCount() const;

 private:
  std::map<std::string, std::string, std::less<>> fields_;
};

}  // namespace api
}  // namespace hitd
