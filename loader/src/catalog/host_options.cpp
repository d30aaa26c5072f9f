#include "catalog/host_options.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cstdlib>
#include <sstream>

#include "support/fail.hpp"
#include "support/log.hpp"
#include "udfkit/loader/options.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::loader {
namespace {

constexpr std::string_view all_options[] = {
    "home",   "auxpath", "allowed_folders", "allowed_digests", "forbids_loading",
    "fenced", "log",     "log_level"};

template <class Item>
OptionalList<Item> list_in(std::string_view text) {
  std::istringstream stream{std::string(text)};
  OptionalList<Item> items;
  for (std::string item; std::getline(stream, item, ',');) {
    if (!trim(item).empty()) items.emplace_back(trim(item));
  }
  return items;
}

bool is_switched_on(std::string_view name, std::string_view value) {
  const std::string word = to_lower(trim(value));
  if (word == "true" || word == "1" || word == "on" || word == "yes") return true;
  if (word == "false" || word == "0" || word == "off" || word == "no" || word.empty()) return false;
  fail("the option {} must be true or false, but is '{}'", name, value);
}

HostOptions options_of_environment() {
  HostOptions options{.home = {}};
  for (const std::string_view name : all_options) {
    const std::string variable =
        "UDFKIT_" + boost::to_upper_copy(std::string(name), std::locale::classic());
    const char* value = std::getenv(variable.c_str());
    try {
      if (value != nullptr) set_option(options, name, value);
    } catch (const Error& error) {
      throw error.about(variable);
    }
  }
  return options;
}

}  // namespace

void set_option(HostOptions& options, std::string_view name, std::string_view value) {
  if (name == "home") {
    if (!value.empty()) options.home = value;
  } else if (name == "auxpath") {
    options.auxpath = list_in<std::filesystem::path>(value);
  } else if (name == "allowed_folders") {
    options.policy.folders = list_in<std::filesystem::path>(value);
  } else if (name == "allowed_digests") {
    options.policy.digests = list_in<std::string>(value);
  } else if (name == "forbids_loading") {
    options.policy.forbids_loading = is_switched_on(name, value);
  } else if (name == "fenced") {
    options.fences_everything = is_switched_on(name, value);
  } else if (name == "log") {
    options.log_file = value;
  } else if (name == "log_level") {
    log_level_named(value);
    options.log_level = value;
  } else {
    fail("there is no option '{}'; the options are {}", name, fmt::join(all_options, ", "));
  }
}

HostOptions with_environment(HostOptions own) {
  const HostOptions outer = options_of_environment();
  if (!own.auxpath.is_given()) own.auxpath = outer.auxpath;
  // A file needs only one of the lists, so adding the other would allow more than the host does.
  if (!own.policy.folders.is_given() && !own.policy.digests.is_given()) {
    own.policy.folders = outer.policy.folders;
    own.policy.digests = outer.policy.digests;
  }
  own.policy.forbids_loading |= outer.policy.forbids_loading;
  own.fences_everything |= outer.fences_everything;
  if (outer.fences_everything && own.worker.empty()) own.worker = installed_worker();
  if (own.log_file.empty()) own.log_file = outer.log_file;
  if (own.log_level.empty()) own.log_level = outer.log_level;
  return own;
}

}  // namespace udfkit::loader
