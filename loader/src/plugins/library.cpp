#include "plugins/library.hpp"

#include <dlfcn.h>
#include <sys/statvfs.h>

#include <boost/core/demangle.hpp>
#include <boost/dll/shared_library.hpp>
#include <regex>

#include "support/fail.hpp"
#include "support/float_mode.hpp"

namespace udfkit::loader {
namespace {

constexpr const char* entry_name = "udfkit_plugin_entry";

[[noreturn]] void explain_failure(const std::filesystem::path& path, const std::string& reason) {
  const auto between = [&](std::string_view before, std::string_view after) {
    const std::size_t found = reason.find(before);
    if (found == std::string::npos) return std::string();
    const std::size_t start = found + before.size();
    return reason.substr(start, reason.find(after, start) - start);
  };
  struct statvfs mount {};
  if (statvfs(path.c_str(), &mount) == 0 && (mount.f_flag & ST_NOEXEC) != 0) {
    fail(
        "cannot run from {}, which is on a file system mounted noexec; set UDFKIT_HOME or --home "
        "to a folder on another one",
        path.parent_path().string());
  }
  if (const std::string version = between("version `", "' not found"); !version.empty()) {
    fail(
        "needs {}, which this machine's {} is too old to have; build it on a system as old as this "
        "one, or as the preset `portable` of `udfkit new` does{}",
        version, std::filesystem::path(reason.substr(0, reason.find(": "))).filename().string(),
        version.starts_with("GLIBCXX") || version.starts_with("CXXABI")
            ? ", or link it with -static-libstdc++ -Wl,--exclude-libs,ALL; or pin a newer "
              "libstdc++.so.6 and libgcc_s.so.1 too, and create the function FENCED"
            : "");
  }
  if (const std::string symbol = between("undefined symbol: ", ","); !symbol.empty()) {
    fail(
        "uses the symbol '{}', which nothing defines; link it with the file or library "
        "that has it, and pin a build of that library that has it too",
        readable_symbol(symbol));
  }
  if (const std::size_t end = reason.find(": cannot open shared object");
      end != std::string::npos && !reason.starts_with(path.string())) {
    fail(
        "needs the library {0}, which was not found; name it or its folder beside the plugin, as "
        "in ADD JAR plugin.so /path/{0} or USING JAR plugin.so, JAR /path/{0}, or install it (a "
        "plugin runs from a copy, so $ORIGIN does not find it)",
        reason.substr(0, end));
  }
  if (reason.find("static TLS") != std::string::npos) {
    fail(
        "needs thread-local storage of a kind that this process has run out of, since plugins stay "
        "loaded; compile it with -ftls-model=global-dynamic, create its functions FENCED, or "
        "restart the program");
  }
  fail("cannot be loaded: {}", reason);
}

}  // namespace

bool is_harmless_symbol(const std::string& name) {
  static const std::regex standard(
      "_Z(T[IS]|nw|na|dl|da|(T[VHWTC]|G[VR])?Z*N?[KRO]*(S[tabsiod]|9__gnu_cxx|10__cxxabiv1))");
  return std::regex_search(name.substr(0, 40), standard, std::regex_constants::match_continuous);
}

std::string readable_symbol(const std::string& name) {
  return name.starts_with("_Z") ? boost::core::demangle(name.c_str()) : name;
}

void refuse_clashing_symbols(std::span<const OwnSymbol> symbols) {
  for (const OwnSymbol& symbol : symbols) {
    if (symbol.is_of_own_cpp_library) {
      fail(
          "has a C++ library of its own, but would share '{}' with the host's, so that its streams "
          "read nothing; link it with -Wl,--exclude-libs,ALL",
          readable_symbol(symbol.name));
    }
    if (is_harmless_symbol(symbol.name)) continue;
    if (symbol.is_unique) {
      fail(
          "would share '{}' with other versions of itself; compile it with -fvisibility=hidden "
          "-fno-gnu-unique, and link it with -Wl,--exclude-libs,ALL",
          readable_symbol(symbol.name));
    }
    if (dlsym(RTLD_DEFAULT, symbol.name.c_str()) != nullptr) {
      fail(
          "would use the host's '{}' in place of its own; compile it with -fvisibility=hidden, and "
          "link it with -Wl,--exclude-libs,ALL",
          readable_symbol(symbol.name));
    }
  }
}

PluginEntry open_for_ever(const std::filesystem::path& path) {
  namespace dll = boost::dll;
  dll::fs::error_code failure;
  const KeptFloatMode float_mode;
  // Threads, thread-local destructors and results may use a library's code at any later time.
  const auto for_ever = static_cast<dll::load_mode::type>(RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  const dll::shared_library library(path, for_ever, failure);
  if (failure) {
    // Boost.DLL reports every failure as "Bad file descriptor", but leaves the real one in place.
    const char* reason = dlerror();
    explain_failure(path, reason != nullptr ? reason : failure.message());
  }
  return library.has(entry_name) ? &library.get<decltype(udfkit_plugin_entry)>(entry_name)
                                 : nullptr;
}

const UdfkitPlugin& start_plugin(PluginEntry entry) {
  if (entry == nullptr) fail("does not export {}", entry_name);
  const KeptFloatMode float_mode;
  const UdfkitPlugin* plugin = entry(UDFKIT_ABI_REVISION);
  if (plugin == nullptr) fail("refused to start");
  return *plugin;
}

}  // namespace udfkit::loader
