#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/exact_sum.hpp"
#include "base/time.hpp"
#include "base/value.hpp"

// How a query reads text as a number or a time, and what it says of text that is neither.

namespace statsreduce {

/// The options that say what a number looks like.
struct NumberRule {
  bool decimal_comma = false;
  bool skip_non_numeric = false;
  std::string thousands;  ///< One character, or none.

  /// Refuses marks that cannot be told from each other, or from a number's own characters.
  void check() const;
  /// Whether an answer must say what it did to the values.
  [[nodiscard]] bool leaves_notes() const { return skip_non_numeric || decimal_comma; }
  /// `text` is trimmed.
  [[nodiscard]] std::optional<Number> read(std::string_view text) const;
};

/// What a query needs a value to be.
enum class Wanted {
  text,             ///< Trimmed.
  text_as_written,  ///< With the white space around it.
  length,           ///< Of the text as written.
  number,
  seconds,        ///< A time, or a number that counts seconds.
  time,           ///< Or a part of one, to put before or after a date.
  equal_to_time,  ///< Anything but a date that we cannot read.
  comparable,     ///< A number or a time, to put before or after another value.
  extreme,        ///< A number or a date, to find the least or the greatest.
};

/// Where this holds, `NA` and the like are missing, and other values can stop a query.
constexpr bool needs_conversion(Wanted wanted) {
  return wanted != Wanted::text && wanted != Wanted::text_as_written && wanted != Wanted::length;
}

/// Whether a trimmed value serves, or is missing.
bool is_readable(Wanted wanted, std::string_view value, const NumberRule& rule);

[[noreturn]] void refuse_too_large(std::string_view what);
/// The value of a sum, unless it is too large for a number. `what` names it.
Number value_or_refuse(const ExactSum& sum, std::string_view what);

/// What `seconds` gives, or nothing if it is not readable.
std::optional<Number> read_seconds(std::string_view value, const NumberRule& rule);

/// Whether `--min` and `--max` take a value that is no number as a date.
bool sorts_as_date(std::string_view value);

/// `=` of a value and another text, which holds also for two spellings of one time. Only a literal can be a mere part
/// of a date here, or `2015` would equal too much.
bool is_same_value(std::string_view value, std::string_view other, bool other_is_literal);

/// What the options did to the values of one expression. Each value counts with its unit's weight.
struct Conversions {
  double read = 0;
  double skipped = 0;
  std::string skipped_example;
  std::string rescuable_example;  ///< Skipped, although an option or a function could read it.
  // With `--decimal-comma`, a point may be a second decimal mark, or may part thousands.
  std::string grouped_example;      ///< Such as `1.234`.
  bool has_point_fraction = false;  ///< Such as `1.5`, which settles it.

  void add_skipped(std::string_view value, double weight);
  void merge(const Conversions& other);

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& read& skipped& skipped_example& rescuable_example& grouped_example& has_point_fraction;
  }
};
/// By the expression, as it was written.
using ConversionLog = std::map<std::string, Conversions, std::less<>>;

/// Converts values. One that does not serve is an `Error` or, with `--skip-non-numeric`, missing.
class Converter {
 public:
  explicit Converter(NumberRule rule)
      : rule_(std::move(rule)), has_no_options_(!rule_.leaves_notes() && rule_.thousands.empty()) {}

  [[nodiscard]] const NumberRule& rule() const { return rule_; }

  /// Where conversions are counted from now on, and the weight of each.
  ConversionLog* log = nullptr;
  double weight = 1;
  [[nodiscard]] bool is_logging() const { return log != nullptr && rule_.leaves_notes(); }

  // Each takes a trimmed value, and the expression that gave it.
  Number number(std::string_view value, std::string_view where) {
    if (const std::optional<double> usual = has_no_options_ ? usual_number(value) : std::nullopt) return *usual;
    return judged(rule_.read(value), Wanted::number, value, where);
  }
  Number seconds(std::string_view value, std::string_view where);

  /// Counts a value that served. Returns true.
  bool accept(std::string_view value, std::string_view where);
  /// The same for one that has no decimal mark to doubt.
  void count_as_read(std::string_view where) { accept({}, where); }
  /// For a value that did not: refuses it unless it is missing or may be skipped. Returns false.
  bool reject(Wanted wanted, std::string_view value, std::string_view where);
  /// Counts a value that `--skip-non-numeric` leaves out.
  void skip(std::string_view value, std::string_view where);

 private:
  Number judged(std::optional<Number> read, Wanted wanted, std::string_view value, std::string_view where);
  Conversions& conversions_of(std::string_view where);

  NumberRule rule_;
  bool has_no_options_;
};

}  // namespace statsreduce
