#pragma once

#include <string>
#include <string_view>

// What people write from habits of SQL, Python and C, and how XPath spells it.

namespace statsreduce {

/// For a text that stops being XPath at `at`: the cause with the right spelling, or nothing if it shows no habit.
std::string advice_for_syntax(std::string_view text, std::size_t at);

/// For the name of no function: what to add to the message, if anything.
std::string advice_for_function(std::string_view name);

}  // namespace statsreduce
