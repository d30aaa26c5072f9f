// Functions that show when shared data is made and freed.
#include <poll.h>

#include <atomic>
#include <fstream>
#include <udfkit/udfkit.hpp>

namespace sharing {
namespace {

std::atomic<int> made_count = 0;
std::atomic<int> live_count = 0;

struct Data {
  Data(std::string content, std::size_t bytes) : text(std::move(content)), size(bytes) {
    ++live_count;
  }
  Data(const Data&) = delete;
  ~Data() { --live_count; }

  std::size_t memory_size() const { return size; }

  std::string text;
  std::size_t size;
  int number = ++made_count;
};

std::string first_word_of(const std::string& path) {
  std::string word;
  std::ifstream(path) >> word;
  return word;
}

// The key chooses what the data is made from, and how.
const Data& share(const udfkit::Call& call, const std::string& key, std::size_t bytes) {
  const udfkit::Host host = call.host();
  const std::string early_path = key == "early" ? host.file_path("word.txt") : "";
  const Data* base = key == "on file" ? &share(call, "file", bytes) : nullptr;
  return call.shared(key, [&] {
    std::string text = key;
    if (key == "file") text = first_word_of(host.file_path("word.txt"));
    if (key == "early") text = first_word_of(early_path);
    if (key == "on file") text = base->text;
    if (key == "around file") text = share(call, "file", bytes).text;
    if (key == "setting") text = host.setting("word").value_or("unset");
    if (key == "itself") share(call, key, bytes);
    if (key == "failing") throw udfkit::ArgumentError(0, "cannot be made");
    if (key.starts_with("slow")) poll(nullptr, 0, 300);
    if (!key.starts_with("real")) return Data(std::move(text), bytes);
    text.reserve(bytes);
    return Data(std::move(text), 0);
  });
}

}  // namespace

// Gives the data's text and number, as in "word 3".
struct Shared {
  void initialize(const udfkit::Call& call) {
    data = &share(call, call.constant<std::string>(0),
                  static_cast<std::size_t>(call.constant<int>(1)) << 20);
  }
  std::string evaluate(udfkit::Constant<std::string_view>, udfkit::Constant<int>) const {
    return data->text + " " + std::to_string(data->number);
  }
  const Data* data = nullptr;
};

struct SharedToo : Shared {};

struct OtherType {
  void initialize(const udfkit::Call& call) {
    number = &call.shared(call.constant<std::string>(0), [] { return 7; });
  }
  int evaluate(udfkit::Constant<std::string_view>) const { return *number; }
  const int* number = nullptr;
};

struct Live {
  static int evaluate() { return live_count; }
};

}  // namespace sharing

UDFKIT_PLUGIN("sharing", "1.0");
UDFKIT_FUNCTION(sharing::Shared, .name = "shared_data");
UDFKIT_FUNCTION(sharing::SharedToo, .name = "shared_too");
UDFKIT_FUNCTION(sharing::OtherType, .name = "other_type");
UDFKIT_FUNCTION(sharing::Live, .name = "live_data", .deterministic = false);
