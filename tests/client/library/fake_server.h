#pragma once

#include <filesystem>
#include <future>
#include <string>
#include <vector>

namespace hitd {

// A listening socket in a scratch folder, whose every step a test scripts.
class FakeServer {
 public:
  using Words = std::vector<std::string>;

  explicit FakeServer(int backlog = 8);
  FakeServer(const FakeServer&) = delete;
  FakeServer& operator=(const FakeServer&) = delete;
  ~FakeServer();

  const std::filesystem::path& socket() const { return socket_; }

  // Takes the next connection, in place of the current one.
  void Accept();
  void HangUp();

  // Leaves the socket's file behind, as a killed daemon does.
  void StopListening();

  bool HasWaitingConnection() const;

  void AwaitFirstByte() const;

  // Accepts a connection if it has none. Returns no words if the client hangs up first.
  Words ReadRequest();
  void Send(const std::string& bytes) const;

  // On another thread, reads one request and sends `reply`.
  std::future<Words> Answer(std::string reply);

  // Answers the question with which a client that uses HIT.ONCE begins a connection.
  void AnswerOnceTtl(const std::string& ttl);

 private:
  std::filesystem::path socket_;
  int listener_ = -1;
  int peer_ = -1;
};

}  // namespace hitd
