// Loggers that the child of a fork can go on using.
#pragma once

#include <spdlog/logger.h>

#include <filesystem>
#include <functional>

namespace udfkit::loader {

// The empty name is that of info.
spdlog::level::level_enum log_level_named(std::string_view name);

// It passes every message to `write`, one at a time.
std::shared_ptr<spdlog::logger> make_logger(
    std::function<void(const spdlog::details::log_msg&)> write);

// It appends the messages of this level and above to the file, and passes all to `next`.
std::shared_ptr<spdlog::logger> with_log_file(std::shared_ptr<spdlog::logger> next,
                                              const std::filesystem::path& file,
                                              spdlog::level::level_enum level);

}  // namespace udfkit::loader
