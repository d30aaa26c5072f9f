// The Hive built-ins that need code of their own. Their answers are those of Hive 2.3.
#include "declare.hpp"

UDFKIT_PLUGIN("hive", "1.0.0");
