#pragma once

#include <string_view>

namespace statsreduce {

/// Whether a name, as a user gave it, means this element or attribute: without a prefix it means any prefix.
bool name_matches(std::string_view wanted, std::string_view name);

/// XPath does not count these among the attributes. `written` is an element's name, or `@name`.
constexpr bool is_namespace_declaration(std::string_view written) {
  return written == "@xmlns" || written.starts_with("@xmlns:");
}

/// Attributes that say what the value after them is, and attributes that hold such a value.
bool is_key_attribute(std::string_view name);
bool is_value_attribute(std::string_view name);

}  // namespace statsreduce
