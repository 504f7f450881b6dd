#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "hitd/client.h"

namespace hitd {

// The built hitd, running in a scratch folder.
class RealDaemon {
 public:
  explicit RealDaemon(std::vector<std::string> flags = {});
  RealDaemon(const RealDaemon&) = delete;
  RealDaemon& operator=(const RealDaemon&) = delete;
  ~RealDaemon();

  // Returns once it answers.
  void Start();
  void Kill();
  void Freeze() const;
  void Thaw() const;

  std::filesystem::path socket() const { return folder_ / "hitd.sock"; }
  Client Connect(int database = 0) const;

 private:
  const std::vector<std::string> flags_;
  std::filesystem::path folder_;
  pid_t pid_ = 0;
};

// Fails the test after a minute.
void WaitUntil(const std::function<bool()>& condition);

}  // namespace hitd
