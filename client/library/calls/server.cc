// Client's connection, and its calls about the daemon as a whole.

#include <utility>

#include "client/library/calls/calls.h"
#include "client/location/socket_location.h"

namespace hitd {
inline namespace api {

absl::StatusOr<Client> Client::Connect(const ClientOptions& options) {
  auto channel = wire::Channel::Connect(SocketCandidates(options.socket), options);
  if (!channel.ok()) return channel.status();
  return Client(*std::move(channel));
}

Client::Client(std::shared_ptr<wire::Channel> channel) : channel_(std::move(channel)) {}
Client::Client(Client&&) noexcept = default;
Client& Client::operator=(Client&&) noexcept = default;
Client::~Client() = default;

Client Client::Once(std::string_view id, int64_t sequence) {
  Client client(channel_);
  client.once_ = std::make_unique<wire::OnceId>(wire::OnceId{std::string(id), sequence});
  return client;
}

absl::Status Client::Ping() { return Acknowledged(channel_->Ask(Request("PING"))); }

absl::StatusOr<UnixTime> Client::Time() {
  return Decode(channel_->Ask(Request("TIME")), [](Field time) {
    const absl::int128 milliseconds = time[0].Count() * 1000 + time[1].Count() / 1000;
    return UnixTime(std::chrono::milliseconds(static_cast<int64_t>(milliseconds)));
  });
}

absl::StatusOr<std::map<std::string, std::string>> Client::Config(std::string_view pattern) {
  return Decode(channel_->Ask(Request("CONFIG", "GET", pattern)), [](Field words) {
    std::map<std::string, std::string> settings;
    for (size_t i = 0; i < words.size(); i += 2) settings[words[i].Text()] = words[i + 1].Text();
    return settings;
  });
}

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

absl::StatusOr<ReplyValue> Client::Command(std::string_view command,
                                           const std::vector<std::string>& arguments) {
  const Request request = wire::WrapIfAny(once_.get(), wire::RequestFor(command, arguments));
  return Decode(channel_->Exchange(request, channel_->timeout()), wire::AsValue);
}

absl::StatusOr<std::string> Client::Call(std::string_view command,
                                         const std::vector<std::string>& arguments) {
  absl::StatusOr<ReplyValue> reply = Command(command, arguments);
  if (!reply.ok()) return reply.status();
  if (reply->type != ReplyValue::Type::kText) return wire::UnexpectedReply();
  return std::move(reply->text);
}

const std::filesystem::path& Client::socket() const { return channel_->connection().socket(); }

}  // namespace api
}  // namespace hitd
