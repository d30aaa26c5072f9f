#include <udfkit/udfkit.hpp>

UDFKIT_PLUGIN("collections", "1.0.0");
