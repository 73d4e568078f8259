#include "xml/names.hpp"

#include "base/text.hpp"

namespace statsreduce {

bool name_matches(std::string_view wanted, std::string_view name) {
  return !wanted.empty() && (wanted == name || wanted == local_name(name));
}

bool is_key_attribute(std::string_view name) {
  return name == "@k" || name == "@key" || name == "@name" || name == "@Key" || name == "@Name";
}

bool is_value_attribute(std::string_view name) {
  return name == "@v" || name == "@value" || name == "@val" || name == "@Value";
}

}  // namespace statsreduce
