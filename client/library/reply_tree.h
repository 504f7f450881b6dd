// The objects that hiredis parses a reply into. All parts of one reply share an arena, since a
// malloc for each would be most of the cost of reading a page of rows.

#pragma once

#include <memory>

struct redisReader;
struct redisReply;

namespace hitd::wire {

struct FreeReply {
  void operator()(redisReply* reply) const;
};
using Reply = std::unique_ptr<redisReply, FreeReply>;

// Each reply that it returns must become a Reply. Their strings end in no NUL.
redisReader* CreateReplyReader();

}  // namespace hitd::wire
