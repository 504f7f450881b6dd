#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace hitd::bench {

enum class Product { kHitd, kRedis, kValkey, kKvrocks, kMemcached };

// A server to measure, and how to start it.
struct Contender {
  Product product;
  std::filesystem::path program;
  std::vector<std::string> extra_flags;
  std::string version;
  bool is_baseline = false;  // A second hitd, to compare the first with.

  std::string name() const;

  // The flags that decide how it performs: its durability, then `extra_flags`.
  std::vector<std::string> Settings() const;

  // Has it keep its data in an existing folder, log to stdout or stderr, and open no network port.
  std::vector<std::string> CommandLine(const std::string& data_dir,
                                       const std::string& socket_path) const;
};

const std::map<std::string, Product>& ProductsByName();

// "redis-server" and so on.
std::string ProgramName(Product product);

// The server's command-line client, `hit` or `redis-cli`: beside it, or else on PATH.
absl::StatusOr<std::filesystem::path> FindCli(const Contender& contender);

// Looks for hitd beside this program, and for the others on PATH.
absl::StatusOr<std::filesystem::path> FindProgram(Product product);

}  // namespace hitd::bench
