#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace hitd {

// One command in the Redis protocol. Internal to the library.
class Request {
 public:
  // The caller then adds exactly `argument_count` arguments.
  explicit Request(std::string_view command, size_t argument_count = 0);

  void Add(std::string_view argument);
  void Add(int64_t argument);

  std::string_view bytes() const { return bytes_; }

 private:
  void AddHeader(char type, size_t count);

  std::string bytes_;
};

}  // namespace hitd
