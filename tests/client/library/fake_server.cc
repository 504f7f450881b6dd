#include "tests/client/library/fake_server.h"

#include <gtest/gtest.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstdlib>
#include <utility>

namespace hitd {
namespace {

// Reads a line such as "*2\r\n". Returns 0 at the end of the stream.
size_t ReadHeader(int fd) {
  std::string line;
  for (char byte = 0; byte != '\n'; line += byte) {
    if (recv(fd, &byte, 1, 0) != 1) return 0;
  }
  return std::stoul(line.substr(1));
}

}  // namespace

FakeServer::FakeServer(int backlog) : listener_(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  std::string folder = ::testing::TempDir() + "hitd-XXXXXX";
  EXPECT_NE(mkdtemp(folder.data()), nullptr);
  socket_ = folder + "/fake.sock";
  sockaddr_un address{.sun_family = AF_UNIX};
  socket_.native().copy(address.sun_path, sizeof address.sun_path - 1);
  EXPECT_EQ(bind(listener_, reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
  EXPECT_EQ(listen(listener_, backlog), 0);
}

FakeServer::~FakeServer() {
  HangUp();
  StopListening();
  std::filesystem::remove_all(socket_.parent_path());
}

void FakeServer::Accept() {
  HangUp();
  peer_ = accept(listener_, nullptr, nullptr);
}

void FakeServer::HangUp() {
  if (peer_ >= 0) close(std::exchange(peer_, -1));
}

void FakeServer::StopListening() {
  if (listener_ >= 0) close(std::exchange(listener_, -1));
}

bool FakeServer::HasWaitingConnection() const {
  pollfd watched{.fd = listener_, .events = POLLIN};
  return poll(&watched, 1, 0) > 0;
}

void FakeServer::AwaitFirstByte() const {
  char byte = 0;
  EXPECT_EQ(recv(peer_, &byte, 1, MSG_PEEK), 1);
}

FakeServer::Words FakeServer::ReadRequest() {
  if (peer_ < 0) Accept();
  Words words(ReadHeader(peer_));
  for (std::string& word : words) {
    const size_t size = ReadHeader(peer_);
    word.resize(size + 2);
    if (recv(peer_, word.data(), word.size(), MSG_WAITALL) != std::ssize(word)) return {};
    word.resize(size);
  }
  return words;
}

void FakeServer::Send(const std::string& bytes) const {
  EXPECT_EQ(send(peer_, bytes.data(), bytes.size(), MSG_NOSIGNAL), std::ssize(bytes));
}

std::future<FakeServer::Words> FakeServer::Answer(std::string reply) {
  return std::async(std::launch::async, [this, reply = std::move(reply)] {
    Words request = ReadRequest();
    Send(reply);
    return request;
  });
}

void FakeServer::AnswerOnceTtl(const std::string& ttl) {
  EXPECT_EQ(ReadRequest(), (Words{"CONFIG", "GET", "once-ttl"}));
  Send("*2\r\n+once-ttl\r\n+" + ttl + "\r\n");
}

}  // namespace hitd
