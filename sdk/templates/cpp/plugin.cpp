#include "functions.hpp"

UDFKIT_PLUGIN("starter", "0.1.0");

UDFKIT_FUNCTION(starter::Greet, .name = "greet", .summary = "_FUNC_(name) - a greeting",
                .examples = {{"_FUNC_('world')", "Hello, world!"}});
UDFKIT_FUNCTION(starter::Words, .name = "words", .summary = "_FUNC_(s) - a row for each word",
                .examples = {{"_FUNC_('to be')", "to\nbe"}});
UDFKIT_FUNCTION(starter::SumOfSquares, .name = "sum_of_squares",
                .summary = "_FUNC_(x) - the sum of x * x", .examples = {{"_FUNC_(3)", "9.0"}});
