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

  // From the first of these to the second, it takes the place of a statement's progress.
  void show_download(std::optional<double> fraction, std::string_view label);
  void end_download();

 private:
  void draw_bar(std::optional<double> fraction, std::string_view label);
  void erase_bar();

  std::mutex mutex_;  // Guards all below, and the screen.
  bool has_bar_ = false;
  bool is_downloading_ = false;
  bool has_results_on_screen_ = false;
};

}  // namespace udfkit::tool
