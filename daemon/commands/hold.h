#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>

namespace hitd::daemon {

// The one name that a connection holds. The set of all must outlive it.
class Hold {
 public:
  using Names = std::set<std::string, std::less<>>;

  Hold() = default;
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;
  ~Hold() { Release(); }

  // In place of the one before. Returns false if another has it.
  bool Take(Names& names, std::string_view name) {
    const auto [place, is_new] = names.emplace(name);
    if (!is_new) return names_ != nullptr && place == place_;
    Release();
    names_ = &names;
    place_ = place;
    return true;
  }

 private:
  void Release() {
    if (names_ != nullptr) names_->erase(place_);
  }

  Names* names_ = nullptr;
  Names::iterator place_;
};

}  // namespace hitd::daemon
