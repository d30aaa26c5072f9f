#include <udfkit/udfkit.hpp>

UDFKIT_PLUGIN("tutorial", "1.0.0");
