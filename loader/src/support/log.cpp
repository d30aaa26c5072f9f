#include "support/log.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <spdlog/sinks/base_sink.h>
// The library has the sink compiled only for its own kinds of mutex.
#include <spdlog/sinks/base_sink-inl.h>
#include <unistd.h>

#include <cstring>

#include "support/fail.hpp"
#include "support/fork.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::loader {
namespace {

using Message = spdlog::details::log_msg;

class CallbackSink final : public spdlog::sinks::base_sink<LongMutex> {
 public:
  explicit CallbackSink(std::function<void(const Message&)> write) : write_(std::move(write)) {}

 private:
  void sink_it_(const Message& message) override { write_(message); }
  void flush_() override {}

  std::function<void(const Message&)> write_;
};

// The file is opened anew each time, so that it can be rotated. Returns errno, or 0.
int append_to(const std::filesystem::path& file, std::string_view text) {
  const int descriptor = open(file.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (descriptor < 0) return errno;
  const int cause = write(descriptor, text.data(), text.size()) < 0 ? errno : 0;
  close(descriptor);
  return cause;
}

}  // namespace

spdlog::level::level_enum log_level_named(std::string_view name) {
  const std::string word = to_lower(trim(name));
  if (word == "debug") return spdlog::level::debug;
  if (word == "info" || word.empty()) return spdlog::level::info;
  if (word == "warning" || word == "warn") return spdlog::level::warn;
  if (word == "error") return spdlog::level::err;
  fail("the option log_level must be debug, info, warning or error, but is '{}'", name);
}

std::shared_ptr<spdlog::logger> make_logger(std::function<void(const Message&)> write) {
  auto logger =
      std::make_shared<spdlog::logger>("udfkit", std::make_shared<CallbackSink>(std::move(write)));
  logger->set_level(spdlog::level::debug);
  return logger;
}

std::shared_ptr<spdlog::logger> with_log_file(std::shared_ptr<spdlog::logger> next,
                                              const std::filesystem::path& file,
                                              spdlog::level::level_enum level) {
  if (const int cause = append_to(file, ""); cause != 0)
    fail("cannot write the log {}: {}", file.string(), std::strerror(cause));
  return make_logger([next = std::move(next), path = std::filesystem::absolute(file),
                      level](const Message& message) {
    next->log(message.level, message.payload);
    if (message.level < level) return;
    append_to(path,
              fmt::format("{:%FT%TZ} udfkit[{}] {}: {}\n", fmt::gmtime(message.time), getpid(),
                          spdlog::level::to_string_view(message.level), message.payload));
  });
}

}  // namespace udfkit::loader
