// A method template with two types.
#include <algorithm>
#include <udfkit/udfkit.hpp>

namespace collections {

struct MapFilterKeys {
  template <class K, class V>
  static void evaluate(udfkit::MapWriter<K, V> out, udfkit::Map<K, std::optional<V>> entries,
                       udfkit::Array<std::optional<K>> keys) {
    for (const auto& [key, value] : entries) {
      if (has(keys, key)) out.insert(key, value);
    }
  }

  template <class K>
  static bool has(udfkit::Array<std::optional<K>> keys, const K& key) {
    return std::ranges::any_of(keys, [&](const std::optional<K>& each) { return each == key; });
  }
};

}  // namespace collections

UDFKIT_FUNCTION(collections::MapFilterKeys, .name = "map_filter_keys",
                .summary = "_FUNC_(map, keys) - the entries whose key is in the array",
                .examples = {{"_FUNC_(map('a', 1, 'b', 2), array('b', 'c'))", R"({"b":2})"}});
