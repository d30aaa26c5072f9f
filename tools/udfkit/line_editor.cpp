#include "line_editor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <clocale>

#include "udfkit/loader/text.hpp"

namespace udfkit::tool {
namespace {

// Statements are UTF-8 whatever the user's locale, and libedit goes by the locale.
EditLine* start_editor() {
  std::setlocale(LC_CTYPE, "C.UTF-8");
  return el_init("udfkit", stdin, stdout, stderr);
}

}  // namespace

LineEditor::LineEditor(std::filesystem::path history_file, Words completions)
    : history_file_(std::move(history_file)),
      completions_(std::move(completions)),
      editor_(start_editor()),
      history_(history_init()) {
  constexpr int history_size = 1000;
  HistEvent event;
  history(history_, &event, H_SETSIZE, history_size);
  history(history_, &event, H_SETUNIQUE, 1);
  history(history_, &event, H_LOAD, history_file_.c_str());

  el_set(editor_, EL_CLIENTDATA, this);
  el_set(editor_, EL_EDITOR, "emacs");
  el_set(editor_, EL_SIGNAL, 1);
  el_set(editor_, EL_HIST, history, history_);
  el_set(
      editor_, EL_PROMPT, +[](EditLine* editor) { return owner_of(editor).prompt_.c_str(); });
  el_set(
      editor_, EL_ADDFN, "udfkit-complete", "Complete a function name",
      +[](EditLine* editor, int) { return owner_of(editor).complete(); });
  // While a line is edited, Ctrl-C is a key. As a signal it could come between two reads and be
  // lost.
  el_set(editor_, EL_SETTY, "-d", "-intr", nullptr);
  el_set(
      editor_, EL_ADDFN, "udfkit-interrupt", "Abandon the statement",
      +[](EditLine* editor, int) -> unsigned char {
        owner_of(editor).is_interrupted_ = true;
        return CC_EOF;
      });
  for (const auto& [key, action] : {std::pair{"^I", "udfkit-complete"},
                                    {"^C", "udfkit-interrupt"},
                                    {"^R", "em-inc-search-prev"},
                                    {"^W", "ed-delete-prev-word"},
                                    {"\033[3~", "ed-delete-next-char"}}) {
    el_set(editor_, EL_BIND, key, action, nullptr);
  }
  el_source(editor_, nullptr);
}

LineEditor::~LineEditor() {
  el_end(editor_);
  history_end(history_);
}

LineEditor& LineEditor::owner_of(EditLine* editor) {
  void* owner = nullptr;
  el_get(editor, EL_CLIENTDATA, &owner);
  return *static_cast<LineEditor*>(owner);
}

LineEditor::Outcome LineEditor::read(std::string prompt, std::string& text) {
  prompt_ = std::move(prompt);
  is_interrupted_ = false;
  int length = 0;
  const char* line = el_gets(editor_, &length);
  if (line == nullptr)
    return is_interrupted_ || (length < 0 && errno == EINTR) ? Outcome::Interrupted : Outcome::End;
  text += line;
  return Outcome::Line;
}

// History is a convenience, so a file that cannot be written is no error. libedit makes it private.
void LineEditor::remember(const std::string& entry) {
  HistEvent event;
  history(history_, &event, H_ENTER, entry.c_str());
  std::error_code ignored;
  std::filesystem::create_directories(history_file_.parent_path(), ignored);
  history(history_, &event, H_SAVE, history_file_.c_str());
}

unsigned char LineEditor::complete() {
  const LineInfo& line = *el_line(editor_);
  const char* start = line.cursor;
  while (start > line.buffer && loader::is_plain_name({start - 1, 1})) --start;
  // A tab in pasted text is only a space.
  if (start == line.cursor) return el_insertstr(editor_, " ") == 0 ? CC_REFRESH : CC_ERROR;

  const std::string prefix = loader::to_lower({start, line.cursor});
  std::vector<std::string> words = completions_();
  std::erase_if(words, [&](const std::string& word) { return !word.starts_with(prefix); });
  if (words.empty()) return CC_ERROR;
  const std::string shared(words.front().begin(),
                           std::ranges::mismatch(words.front(), words.back()).in1);
  if (const std::string rest = shared.substr(prefix.size()) + (words.size() == 1 ? "(" : "");
      !rest.empty()) {
    el_insertstr(editor_, rest.c_str());
    return CC_REFRESH;
  }
  fmt::print("\n{}\n", fmt::join(words, "  "));
  return CC_REDISPLAY;
}

}  // namespace udfkit::tool
