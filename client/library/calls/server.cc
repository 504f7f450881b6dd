// Client's connection, and its calls about the daemon as a whole.

#include <utility>

#include "client/library/calls/calls.h"

namespace hitd::inline api {

absl::StatusOr<Client> Client::Connect(const ClientOptions& options) {
  auto channel = wire::Channel::Connect(options);
  if (!channel.ok()) return channel.status();
  return Client(*std::move(channel));
}

Client::Client(std::shared_ptr<wire::Channel> channel) : channel_(std::move(channel)) {}
Client::Client(Client&&) noexcept = default;
Client& Client::operator=(Client&&) noexcept = default;
Client::~Client() = default;

absl::StatusOr<ServerInfo> Client::Info() {
  return Decode(channel_->Ask(Request("INFO")), [](Field text) { return ServerInfo(text.View()); });
}

absl::Status Client::Sync() { return Acknowledged(channel_->Ask(Request("HIT.SYNC"))); }

absl::Status Client::Compact() {
  return Acknowledged(channel_->Exchange(Request("HIT.COMPACT"), std::nullopt));
}

absl::StatusOr<std::string> Client::MakeCheckpoint() {
  return Decode(channel_->Exchange(Request("HIT.CHECKPOINT"), std::nullopt), wire::AsText);
}

absl::StatusOr<std::string> Client::Call(std::string_view command,
                                         const std::vector<std::string>& arguments) {
  return Decode(channel_->Exchange(wire::RequestFor(command, arguments), channel_->timeout()),
                wire::AsText);
}

const std::filesystem::path& Client::socket() const { return channel_->connection().socket(); }

}  // namespace hitd::inline api
