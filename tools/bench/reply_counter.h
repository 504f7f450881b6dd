#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string_view>

namespace hitd::bench {

// Counts one connection's replies to INCR and GET without parsing them.
//
// The good replies are ":12\r\n", "$2\r\n12\r\n" and "$-1\r\n". Each takes one line, or two after
// a '$' that no '-' follows, and none holds a letter, which every error does. So it is enough to
// tally bytes, and the compiler does that with vector instructions.
class ReplyCounter {
 public:
  // Returns how many replies `bytes` completes, or an error that quotes any other kind of reply.
  // The stream may be cut anywhere. A cut in a value's first line leaves the reply before it to be
  // counted by the call that ends the line.
  absl::StatusOr<uint32_t> Feed(std::string_view bytes);

 private:
  int64_t balance_ = 0;  // Lines less values, not yet returned: 0 or -1 between calls.
  char last_byte_ = '\n';
};

}  // namespace hitd::bench
