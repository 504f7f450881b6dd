#include "tools/bench/contender.h"

#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace hitd::bench {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> FoldersToSearch(Product product) {
  if (product == Product::kHitd) return {fs::read_symlink("/proc/self/exe").parent_path()};
  const char* path = std::getenv("PATH");
  return absl::StrSplit(path == nullptr ? "" : path, ':', absl::SkipEmpty());
}

// Valkey installs a link to itself under Redis's name.
bool IsValkeyAsRedis(const fs::path& program) {
  return program.filename() == ProgramName(Product::kRedis) &&
         fs::canonical(program).filename() == ProgramName(Product::kValkey);
}

std::vector<std::string> Joined(std::vector<std::string> first,
                                const std::vector<std::string>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

std::string Contender::name() const {
  if (is_baseline) return "baseline";
  return std::ranges::find(ProductsByName(), product, [](auto& named) { return named.second; })
      ->first;
}

std::vector<std::string> Contender::Settings() const {
  if (product == Product::kHitd || product == Product::kKvrocks) return extra_flags;
  if (product == Product::kMemcached) return {"--memory-limit=4096"};  // So that it evicts nothing.
  return Joined({"--appendonly", "yes", "--appendfsync", "always", "--save", ""}, extra_flags);
}

std::vector<std::string> Contender::CommandLine(const std::string& data_dir,
                                                const std::string& socket_path) const {
  if (product == Product::kHitd) {
    return Joined({program, "--data-dir", data_dir, "--socket", socket_path}, Settings());
  }
  if (product == Product::kMemcached) {
    // It will not run as root unless told to, and ignores --user from anybody else.
    return Joined({program, "--user=root", "--unix-socket=" + socket_path}, Settings());
  }
  const std::vector<std::string> peer = {program, "--dir", data_dir, "--unixsocket", socket_path};
  // Given a Unix socket and no address to bind, Kvrocks opens no port.
  if (product == Product::kKvrocks)
    return Joined(Joined(peer, {"--log-dir", "stdout"}), Settings());
  return Joined(Joined(peer, {"--port", "0"}), Settings());
}

const std::map<std::string, Product>& ProductsByName() {
  static const std::map<std::string, Product> kProducts = {{"hitd", Product::kHitd},
                                                           {"redis", Product::kRedis},
                                                           {"valkey", Product::kValkey},
                                                           {"kvrocks", Product::kKvrocks},
                                                           {"memcached", Product::kMemcached}};
  return kProducts;
}

std::string ProgramName(Product product) {
  const std::string name = Contender{product}.name();
  return product == Product::kRedis || product == Product::kValkey ? name + "-server" : name;
}

absl::StatusOr<fs::path> FindCli(const Contender& contender) {
  const std::string name = contender.product == Product::kHitd ? "hit" : "redis-cli";
  for (const std::string& folder :
       Joined({contender.program.parent_path()}, FoldersToSearch(contender.product))) {
    const fs::path program = fs::path(folder) / name;
    if (access(program.c_str(), X_OK) == 0) return program;
  }
  return absl::NotFoundError(
      fmt::format("cannot find {} beside {}", name, contender.program.native()));
}

absl::StatusOr<fs::path> FindProgram(Product product) {
  const std::string name = ProgramName(product);
  for (const std::string& folder : FoldersToSearch(product)) {
    const fs::path program = fs::path(folder) / name;
    if (access(program.c_str(), X_OK) == 0 && !IsValkeyAsRedis(program)) return program;
  }
  return absl::NotFoundError(
      fmt::format("cannot find {0} {1}; give its path with --{0}", name,
                  product == Product::kHitd ? "beside hit-bench" : "on PATH"));
}

}  // namespace hitd::bench
