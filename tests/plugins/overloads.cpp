// Sets of overloads that say which one was called, and single ones that show a conversion.
#include <udfkit/udfkit.hpp>

namespace picks {

using udfkit::Overloads;
using Bigint = std::int64_t;
using Text = std::string_view;

template <int Number, class... Parameters>
struct Pick {
  static int evaluate(Parameters...) { return Number; }
};

using Fewest = Overloads<Pick<1, int, double>, Pick<2, Bigint, Bigint>>;
using DoubleOrText = Overloads<Pick<1, double>, Pick<2, Text>>;
using IntOrText = Overloads<Pick<1, int>, Pick<2, Text>>;
using IntOrBigint = Overloads<Pick<1, int>, Pick<2, Bigint>>;
using Crossed = Overloads<Pick<1, int, Bigint>, Pick<2, Bigint, int>>;
using OneOrMany = Overloads<Pick<1, udfkit::Variadic<int>>, Pick<2, int>>;
using Narrow = Overloads<Pick<1, std::int16_t>, Pick<2, int>>;

template <class T>
struct As {
  static T evaluate(T value) { return value; }
};

using AsMoney = As<udfkit::Decimal<6, 2>>;
using AsInts = As<udfkit::Array<std::optional<int>>>;
using AsTexts = As<udfkit::Array<std::optional<Text>>>;

}  // namespace picks

UDFKIT_FUNCTION(picks::Fewest, .name = "fewest");
UDFKIT_FUNCTION(picks::DoubleOrText, .name = "double_or_text");
UDFKIT_FUNCTION(picks::IntOrText, .name = "int_or_text");
UDFKIT_FUNCTION(picks::IntOrBigint, .name = "int_or_bigint");
UDFKIT_FUNCTION(picks::Crossed, .name = "crossed");
UDFKIT_FUNCTION(picks::OneOrMany, .name = "one_or_many");
UDFKIT_FUNCTION(picks::Narrow, .name = "narrow");
UDFKIT_FUNCTION(picks::As<double>, .name = "as_double", .class_name = "picks.AsDouble");
UDFKIT_FUNCTION(picks::As<picks::Text>, .name = "as_text", .class_name = "picks.AsText");
UDFKIT_FUNCTION(picks::As<int>, .name = "as_int", .class_name = "picks.Echo");
UDFKIT_FUNCTION(picks::AsMoney, .name = "as_money");
UDFKIT_FUNCTION(picks::AsInts, .name = "as_ints");
UDFKIT_FUNCTION(picks::AsTexts, .name = "as_texts");
