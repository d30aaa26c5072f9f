#include <doctest/doctest.h>

#include <cmath>
#include <numeric>
#include <udfkit/test.hpp>
#include <unordered_set>

namespace ranged {

using namespace udfkit;
using udfkit::test::Function;

static_assert(std::ranges::random_access_range<Array<int>> && std::ranges::sized_range<Array<int>>);
static_assert(std::ranges::borrowed_range<Map<int, Value>>);
static_assert(std::ranges::random_access_range<Variadic<std::string_view>>);

// A view of a temporary would dangle.
static_assert(!std::is_convertible_v<OwnedString, std::string_view> &&
              std::is_convertible_v<OwnedString&, std::string_view>);

struct Digest {
  static std::vector<int> evaluate(Array<int> numbers, Map<std::string_view, int> entries) {
    std::vector<int> sorted(numbers.begin(), numbers.end());
    std::ranges::sort(sorted);
    sorted.push_back(static_cast<int>(std::ranges::find(numbers, 1) - numbers.begin()));
    sorted.push_back(*std::make_reverse_iterator(numbers.end()));
    sorted.push_back(
        std::ranges::find(entries, "b", &std::pair<std::string_view, int>::first)->second);
    sorted.push_back(std::ranges::max(entries.values()));
    return sorted;
  }
};

struct Smallest {
  static int evaluate(Array<int> numbers) { return *std::ranges::min_element(numbers); }
};

struct RunningTotal {
  int evaluate(int x, int step) { return total += x * step; }
  int total = 0;
};

TEST_CASE("arrays and maps are standard ranges") {
  const std::map<std::string, int> entries{{"a", 9}, {"b", 4}};
  CHECK(Function<Digest>().evaluate<std::vector<int>>(std::vector{3, 1, 2}, entries) ==
        std::vector{1, 2, 3, 1, 2, 4, 9});
  CHECK_THROWS_WITH(Function<Smallest>().evaluate<int>(std::vector<int>()),
                    "index 0 is outside a value of size 0");
}

TEST_CASE("the test helper gives one object many rows") {
  using Row = std::optional<int>;
  CHECK(Function<RunningTotal>().evaluate_rows<int>(test::Column<Row>{1, {}, 2}, 10) ==
        std::vector<Row>{10, {}, 30});
}

TEST_CASE("a float that a template gets can be sorted, and be a key") {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  std::vector<Ordered<double>> numbers{nan, 1.0, -nan, -0.0, HUGE_VAL, 0.0};
  std::ranges::sort(numbers);
  CHECK(text_of(numbers[3]) + text_of(numbers[4]) == "InfinityNaN");
  CHECK(std::unordered_set(numbers.begin(), numbers.end()).size() == 4);
}

TEST_CASE("a HashSet keeps the first of equal values, in order") {
  HashSet<OwnedString> words;
  for (int round = 0; round < 2; ++round) {
    for (std::size_t number = 0; number < 1000; ++number) {
      const auto [position, is_new] = words.insert(text_of(number % 300));
      CHECK((position == number % 300 && is_new == (number < 300)));
    }
    CHECK(words.end()[-1] == "299");
    CHECK_FALSE(words.contains("300"));
    words.clear();
  }
}

TEST_CASE("hashes never change, since users store sketches") {
  CHECK(hash_of(0) == 0xE220A8397B1DCDAF);
  CHECK(hash_of(Decimal<5, 2>{700}) == hash_of(7.0));
  CHECK((hash_of(AnyDecimal{250, 2}) == hash_of(2.5) && AnyDecimal{250, 2} == AnyDecimal{25, 1}));
  const std::uint64_t hashes[] = {hash_of(-7),      hash_of(0.5),
                                  hash_of(""),      hash_of("abc"),
                                  hash_of("abcde"), hash_of("a text of more than sixteen bytes")};
  CHECK(std::reduce(hashes, std::end(hashes)) == 14901245465006397554U);
}

}  // namespace ranged
