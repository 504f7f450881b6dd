// What the files of Client's calls share.

#pragma once

#include "client/library/channel.h"
#include "client/library/reply.h"
#include "client/library/request.h"
#include "hitd/client.h"

namespace hitd::inline api {

using wire::Acknowledged;
using wire::Decode;
using wire::Field;
using wire::Request;
using Keys = std::span<const std::string>;

}  // namespace hitd::inline api
