// Standard output, and the progress bar that shares the screen with it. Safe on any thread.
#pragma once

#include <mutex>
#include <optional>
#include <string_view>

namespace udfkit::tool {

class Terminal {
 public:
  // Throws if the text cannot be written, as on a full disk.
  void write(std::string_view text);

  // Draws on standard error, if that is a terminal on which no results have appeared yet.
  void show_progress(std::optional<double> fraction, std::string_view label);
  void end_progress();

 private:
  void erase_bar();

  std::mutex mutex_;  // Guards all below, and the screen.
  bool has_bar_ = false;
  bool has_results_on_screen_ = false;
};

}  // namespace udfkit::tool
