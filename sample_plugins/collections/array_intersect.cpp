// A class template, since its members depend on the elements' type.
#include <udfkit/udfkit.hpp>

namespace collections {

template <class T>
struct ArrayIntersect {
  using Elements = udfkit::Array<std::optional<T>>;

  void evaluate(udfkit::ArrayWriter<T> out, Elements left, Elements right) {
    wanted.clear();
    for (const std::optional<T> element : right) {
      if (element) wanted.insert(*element);
    }
    is_taken.assign(wanted.size(), 0);
    for (const std::optional<T> element : left) {
      const auto position = element ? wanted.find(*element) : std::nullopt;
      if (position && std::exchange(is_taken[*position], 1) == 0) out.push_back(*element);
    }
  }

  // Members, so that their memory serves row after row.
  udfkit::HashSet<T> wanted;
  std::vector<char> is_taken;
};

}  // namespace collections

UDFKIT_FUNCTION(collections::ArrayIntersect, .name = "array_intersect",
                .summary = "_FUNC_(a, b) - the different elements of a that are also in b",
                .help = "They keep the order of a. NULL elements are left out.",
                .examples = {{"_FUNC_(array(3, 1, 3, 2), array(2, 3))", "[3,2]"}});
