#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>

namespace hitd::simulation {

// What has happened in a run: a digest of every step in order, and totals by name.
class Journal {
 public:
  using Totals = std::map<std::string, uint64_t, std::less<>>;

  // Names what the process is doing, for as long as it lives.
  class Activity {
   public:
    Activity(Journal& journal, std::string_view name)
        : journal_(journal), outer_(std::exchange(journal.activity_, name)) {}
    Activity(const Activity&) = delete;
    ~Activity() { journal_.activity_ = outer_; }

   private:
    Journal& journal_;
    std::string_view outer_;
  };

  explicit Journal(bool print_steps = false) : print_steps_(print_steps) {}

  void Step(std::string_view what, std::string_view subject = "", uint64_t number = 0);
  void Count(std::string_view name, uint64_t amount = 1);

  std::string_view activity() const { return activity_; }
  uint64_t digest() const { return digest_; }
  const Totals& totals() const { return totals_; }
  uint64_t total(std::string_view name) const;

 private:
  bool print_steps_;
  std::string_view activity_ = "a pause";
  uint64_t digest_ = 0;
  Totals totals_;
};

}  // namespace hitd::simulation
