#include <doctest/doctest.h>

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <udfkit/test.hpp>
#include <unordered_set>

namespace measured {

struct Tree {
  std::string label;
  std::array<std::unique_ptr<Tree>, 2> children;
};

struct Mixed {
  char flags[3] = {};
  int bits : 4 = 0;
  std::optional<std::vector<int>> numbers;
  std::pair<int, std::string> names[2];
};

struct Derived : Mixed {
  std::string more;
};

class Opaque {
 public:
  std::size_t memory_size() const { return size_; }

 private:
  std::size_t size_ = 5000;
};

// In thousands of bytes.
template <class T>
std::size_t size_of(const T& value) {
  return udfkit::memory_size(value) / 1000;
}

struct TwoKeys {
  void initialize(const udfkit::Call& call) {
    for (const char* key : {"a", "bb", "a"})
      sum += call.shared(key, [&] { return std::string(key) + std::string(made++, '.'); }).size();
    sum += call.shared([] { return std::size_t{100}; });
  }
  int evaluate() const { return static_cast<int>(sum); }
  std::size_t made = 0;
  std::size_t sum = 0;
};

TEST_CASE("memory_size looks into containers, pointers and plain structs") {
  const std::string text(10'000, 'x');
  CHECK(udfkit::memory_size(std::string("short")) == sizeof(std::string));
  CHECK(size_of(std::vector<std::string>(3, text)) == 30);
  CHECK(size_of(std::vector<bool>(80'000)) == 10);
  CHECK(size_of(std::deque<int>(2500)) == 10);
  CHECK(size_of(std::map<std::string, std::string>{{text, text}}) == 20);
  CHECK(size_of(std::unordered_set<std::string>{text}) == 10);
  CHECK(size_of(std::tuple(1, text, std::make_shared<std::string>(text))) == 20);
  Tree tree{text, {}};
  tree.children[1] = std::make_unique<Tree>(Tree{text, {}});
  CHECK(size_of(tree) == 20);
  CHECK(size_of(Mixed{{}, 0, std::vector<int>(2500), {{1, text}, {2, text}}}) == 30);
  CHECK(size_of(std::vector<Opaque>(1)[0]) == 5);
  CHECK(size_of(std::vector<Opaque>(2)) == 10);
  CHECK(udfkit::memory_size(Derived()) == sizeof(Derived));
}

TEST_CASE("where the host keeps no data, a key is made once for the bind") {
  CHECK(udfkit::test::Function<TwoKeys>().evaluate<int>() == 105);
}

}  // namespace measured
