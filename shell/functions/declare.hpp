#pragma once

#include <udfkit/udfkit.hpp>

namespace hive {

using namespace udfkit;
using Text = std::string_view;

}  // namespace hive

// Declares the class hive.NAME, with one example.
#define HIVE_FUNCTION(sql_name, Class, usage, arguments, answer, ...)                    \
  UDFKIT_FUNCTION(Class, .name = (sql_name), .class_name = "hive." sql_name,             \
                  .summary = "_FUNC_" usage, .examples = {{"_FUNC_" arguments, answer}}, \
                  __VA_ARGS__)
