#include <udfkit/test.hpp>

#include "functions.hpp"

int main() {
  using namespace udfkit::test;
  using Word = std::tuple<std::string>;
  const std::optional<std::string> null;

  UDFKIT_EXPECT(Function<starter::Greet>().evaluate<std::string>("world") == "Hello, world!");
  UDFKIT_EXPECT(Function<starter::Greet>().evaluate<std::string>(null) == null);
  UDFKIT_EXPECT(Function<starter::Words>().process<std::string>("to  be") ==
                std::vector<Word>{{"to"}, {"be"}});
  UDFKIT_EXPECT(Function<starter::SumOfSquares>().aggregate<double>(Column{3.0, 4.0}) == 25.0);
}
