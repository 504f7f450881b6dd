#include "client/cli/subcommand.h"

namespace hitd {

Parameter Parameter::Required() && {
  required = true;
  return std::move(*this);
}

Parameter Parameter::Taking(const char* word_name) && {
  placeholder = word_name;
  return std::move(*this);
}

Parameter Parameter::Excluding(std::vector<const char*> options) && {
  excluded = std::move(options);
  return std::move(*this);
}

Parameter Texts(const char* name, std::vector<std::string>& target, const char* help) {
  return {name, help, Parameter::Words::kMany, [&target](const std::string& word) {
            target.push_back(word);
            return absl::OkStatus();
          }};
}

}  // namespace hitd
