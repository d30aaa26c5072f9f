// The shell's engine, with the sample plugins.
#pragma once

#include <fmt/format.h>

#include "report.hpp"
#include "shell/engine.hpp"
#include "udfkit/loader/error.hpp"
#include "udfkit/loader/format.hpp"

namespace udfkit::bench {

inline const std::filesystem::path scratch = UDFKIT_BINARY_DIR "/bench";
inline const std::string tutorial_plugin = UDFKIT_BINARY_DIR "/plugins/tutorial.so";
inline const std::string own_plugin = UDFKIT_BINARY_DIR "/tools/bench/bench_plugin.so";

inline loader::HostOptions host_options(const std::filesystem::path& home = scratch / "home") {
  loader::HostOptions options{
      .home = home,
      .auxpath = {tutorial_plugin, own_plugin, UDFKIT_BINARY_DIR "/plugins/conditional.so",
                  UDFKIT_BINARY_DIR "/plugins/collections.so"}};
  options.use_installation(UDFKIT_BINARY_DIR);
  return options;
}

// With the command that the docs give. Returns the plugin's path.
std::filesystem::path compile_plugin(const std::string& name, const std::string& code);

// The first cell of the last part of a statement's result.
inline std::string run(shell::Engine& engine, const std::string& sql) {
  struct Answer final : shell::ResultSink {
    void begin(std::span<const std::string>, std::span<const loader::Type>) override {}
    void rows(std::span<const loader::ColumnView> columns) override {
      text.clear();
      loader::append_value(text, columns[0], 0);
    }
    void end() override {}
    void lines(std::span<const std::string>) override {}

    std::string text;
  } answer;
  engine.run(sql, answer);
  return answer.text;
}

}  // namespace udfkit::bench
