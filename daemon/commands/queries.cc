#include "daemon/commands/queries.h"

#include <memory>
#include <utility>

#include "daemon/commands/arguments.h"
#include "daemon/server_state.h"

namespace hitd::daemon {
namespace {

struct Draft {
  explicit Draft(Reply::Format format) : reply(bytes, format) {}

  ByteBuffer bytes;
  Reply reply;
};

Scanner::Done Deliver(Call& call, const std::shared_ptr<Draft>& draft) {
  return AnswerLater(call, [draft](Reply& reply) { reply.Splice(draft->bytes.view()); });
}

}  // namespace

void AnswerOffLoop(Call& call, std::function<absl::Status(Reply&)> work) {
  const auto draft = std::make_shared<Draft>(call.reply.format());
  call.server.store.scanner().Run([draft, work = std::move(work)] { return work(draft->reply); },
                                  Deliver(call, draft), call.client.Departure());
}

void AnswerFromView(Call& call, KeyRange range,
                    std::function<absl::Status(const View&, Reply&)> work) {
  const auto draft = std::make_shared<Draft>(call.reply.format());
  call.server.store.scanner().Query(
      std::move(range),
      [draft, work = std::move(work)](View& view) { return work(view, draft->reply); },
      Deliver(call, draft), call.client.Departure());
}

}  // namespace hitd::daemon
