// Reads lines from the terminal, with editing, history and completion.
#pragma once

#include <histedit.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace udfkit::tool {

class LineEditor {
 public:
  using Words = std::function<std::vector<std::string>()>;
  enum class Outcome { Line, Interrupted, End };

  // `completions` gives sorted words in lower case.
  LineEditor(std::filesystem::path history_file, Words completions);
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;
  ~LineEditor();

  // Appends the line, with its line break, to `text`.
  Outcome read(std::string prompt, std::string& text);
  void remember(const std::string& entry);

 private:
  static LineEditor& owner_of(EditLine* editor);
  unsigned char complete();

  std::filesystem::path history_file_;
  Words completions_;
  std::string prompt_;
  bool is_interrupted_ = false;
  EditLine* editor_;
  History* history_;
};

}  // namespace udfkit::tool
