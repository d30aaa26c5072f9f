// usage: host_cpp PLUGIN   Calls tutorial.so's strip on each line of the input.
#include <iostream>
#include <udfkit/loader/builder.hpp>
#include <udfkit/loader/format.hpp>
#include <udfkit/loader/host.hpp>

using namespace udfkit::loader;

int main(int count, char** words) try {
  if (count != 2) return 2;
  const auto session = Host().start_session();
  session->execute(CreateFunction{
      .name = "tidy", .class_name = "tutorial.Strip", .is_temporary = true, .jars = {words[1]}});

  ColumnBuilder lines(Type::parse("string"));
  for (std::string line; std::getline(std::cin, line);) lines.add_text(line);

  const Argument arguments[] = {{lines.type()}};
  const auto instance = require_function(*session, "tidy").bind(arguments)->make_scalar();
  const Input inputs[] = {{&lines.finish()}};
  std::string output;
  for (std::int64_t done = 0; done < lines.size();) {
    const ColumnView part = instance->evaluate({inputs, lines.size()}, done);
    for (std::int64_t row = 0; row < part.size(); ++row) {
      append_json(output, part, row);
      output += '\n';
    }
    done += part.size();
  }
  std::cout << output;
  return 0;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
