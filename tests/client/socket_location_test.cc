#include "client/location/socket_location.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <pwd.h>
#include <unistd.h>

#include <cstdlib>
#include <optional>
#include <string>

namespace hitd {
namespace {

using ::testing::ElementsAre;

// Sets an environment variable, or unsets it if `value` is null, until destroyed.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const char* value) : name_(name) {
    if (const char* before = std::getenv(name)) before_ = before;
    Set(value);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { Set(before_ ? before_->c_str() : nullptr); }

  void Set(const char* value) { value != nullptr ? setenv(name_, value, 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> before_;
};

class SocketLocationTest : public ::testing::Test {
 protected:
  ScopedVariable home_{"HOME", "/home/ann"};
  ScopedVariable runtime_{"XDG_RUNTIME_DIR", nullptr};
  ScopedVariable state_{"XDG_STATE_HOME", nullptr};
  ScopedVariable data_{"XDG_DATA_HOME", nullptr};
  ScopedVariable socket_{"HITD_SOCKET", nullptr};
};

TEST_F(SocketLocationTest, DefaultsAreUnderHome) {
  EXPECT_EQ(UserSocketPath(), "/home/ann/.local/state/hitd/hitd.sock");
  EXPECT_EQ(UserDataDir(), "/home/ann/.local/share/hitd");
}

TEST_F(SocketLocationTest, XdgFoldersWin) {
  data_.Set("/data");
  EXPECT_EQ(UserDataDir(), "/data/hitd");
  state_.Set("/state");
  EXPECT_EQ(UserSocketPath(), "/state/hitd/hitd.sock");
  runtime_.Set("/runtime");
  EXPECT_EQ(UserSocketPath(), "/runtime/hitd.sock");
}

TEST_F(SocketLocationTest, RelativeAndEmptyFoldersAreIgnored) {
  runtime_.Set("runtime");
  state_.Set("");
  data_.Set("./data");
  EXPECT_EQ(UserSocketPath(), "/home/ann/.local/state/hitd/hitd.sock");
  EXPECT_EQ(UserDataDir(), "/home/ann/.local/share/hitd");
}

TEST_F(SocketLocationTest, WithoutHomeThePasswdEntryServes) {
  home_.Set(nullptr);
  const passwd* entry = getpwuid(geteuid());
  EXPECT_EQ(UserDataDir(),
            entry != nullptr ? std::filesystem::path(entry->pw_dir) / ".local/share/hitd" : "");
}

TEST_F(SocketLocationTest, ANamedSocketHasNoFallback) {
  socket_.Set("/named.sock");
  EXPECT_THAT(SocketCandidates("flag.sock"), ElementsAre("flag.sock"));
  EXPECT_THAT(SocketCandidates(""), ElementsAre("/named.sock"));
}

TEST_F(SocketLocationTest, ALoginFindsADaemonStartedByCron) {
  socket_.Set("");
  runtime_.Set("/runtime");
  EXPECT_THAT(SocketCandidates(""),
              ElementsAre("/runtime/hitd.sock", "/home/ann/.local/state/hitd/hitd.sock",
                          "/run/hitd/hitd.sock"));
}

TEST_F(SocketLocationTest, CronFindsADaemonStartedFromALogin) {
  EXPECT_THAT(
      SocketCandidates(""),
      ElementsAre("/home/ann/.local/state/hitd/hitd.sock",
                  "/run/user/" + std::to_string(geteuid()) + "/hitd.sock", "/run/hitd/hitd.sock"));
}

}  // namespace
}  // namespace hitd
