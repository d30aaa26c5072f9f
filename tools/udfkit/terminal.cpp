#include "terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <system_error>

#include "udfkit/loader/error.hpp"

namespace udfkit::tool {

void Terminal::write(std::string_view text) {
  if (isatty(STDOUT_FILENO) != 0) {
    const std::lock_guard lock(mutex_);
    erase_bar();
    has_results_on_screen_ = true;
  }
  while (!text.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(::write(STDOUT_FILENO, text.data(), text.size()));
    if (written < 0)
      throw loader::Error("cannot write the result: " + std::generic_category().message(errno));
    text.remove_prefix(static_cast<std::size_t>(written));
  }
}

void Terminal::show_progress(std::optional<double> fraction, std::string_view label) {
  const std::lock_guard lock(mutex_);
  if (!is_downloading_) draw_bar(fraction, label);
}

void Terminal::show_download(std::optional<double> fraction, std::string_view label) {
  const std::lock_guard lock(mutex_);
  is_downloading_ = true;
  draw_bar(fraction, label);
}

void Terminal::end_download() {
  const std::lock_guard lock(mutex_);
  is_downloading_ = false;
  erase_bar();
}

void Terminal::draw_bar(std::optional<double> fraction, std::string_view label) {
  constexpr int width = 30;
  if (has_results_on_screen_ || isatty(STDERR_FILENO) == 0) return;
  const double done = std::clamp(fraction.value_or(0), 0.0, 1.0);
  const std::string bar =
      fraction
          ? fmt::format("[{:<{}}] {:3.0f}%",
                        std::string(static_cast<std::size_t>(done * width), '='), width, done * 100)
          : "[working]";
  std::fprintf(stderr, "\r%s %s\033[K", bar.c_str(), std::string(label).c_str());
  has_bar_ = true;
}

void Terminal::end_progress() {
  const std::lock_guard lock(mutex_);
  erase_bar();
  has_results_on_screen_ = false;
}

void Terminal::erase_bar() {
  if (has_bar_) std::fputs("\r\033[K", stderr);
  has_bar_ = false;
}

}  // namespace udfkit::tool
