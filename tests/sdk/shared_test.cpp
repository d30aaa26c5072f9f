#include <doctest/doctest.h>

#include <udfkit/test.hpp>

namespace shared_in_bind {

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

TEST_CASE("where the host keeps no data, a key is made once for the bind") {
  CHECK(udfkit::test::Function<TwoKeys>().evaluate<int>() == 105);
}

}  // namespace shared_in_bind
