#pragma once

#include <string>
#include <string_view>

#include "xpath/conversion.hpp"

// What we say of a value that a query cannot read. Following any advice must give the right answer, so skipping is
// advised only for what we cannot tell how to read. `where` is the expression that gave the value.

namespace statsreduce {

[[noreturn]] void refuse_value(Wanted wanted, std::string_view value, std::string_view where);

/// For a group whose least or greatest would be of numbers and of dates.
[[noreturn]] void refuse_mixed_extremes(std::string_view date, std::string_view where);

/// Whether it is a number or a date in a form that we could be told to read.
bool could_be_read(std::string_view value);

/// How to read such a value or, if it is none, to skip it. The sentence lacks its full stop.
std::string advice_for(std::string_view value, std::string_view where);

/// The common formats of `parse-date` that fit a value, each with what it would mean. Empty if none does.
std::string formats_that_fit(std::string_view value);

}  // namespace statsreduce
