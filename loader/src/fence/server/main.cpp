#include "fence/server/server.hpp"

int main() { return udfkit::loader::run_worker(); }
