#pragma once

#include <cstdint>
#include <string_view>

// Values as JSON. Each function gives the end of what it wrote.

namespace statsreduce {

/// The most that a value of any type takes whose text has `size` bytes. `\u0001` takes six for one.
constexpr std::size_t json_value_room(std::size_t size) { return 6 * size + 40; }

char* write_json_text(std::string_view text, char* to);

/// `text` is what `read_real_cell` accepts. It keeps its digits, and always has a point or an exponent, so that a
/// reader that guesses types from the first rows takes no column of reals for one of integers.
char* write_json_real(std::string_view text, char* to);

/// `"2024-01-31"`.
char* write_json_date(std::int32_t days, char* to);

/// `"2024-01-31T10:30:00Z"`, with three or six decimals if it needs them.
char* write_json_timestamp(std::int64_t microseconds, char* to);

}  // namespace statsreduce
