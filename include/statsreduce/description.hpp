#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "statsreduce/options.hpp"
#include "statsreduce/query.hpp"

// What is in a collection. All of it is exact, but for the intervals and the histograms.

namespace statsreduce {

/// The size of a collection, and how much of it a sketch kept.
struct Overview {
  std::uint64_t elements = 0;
  std::uint64_t bytes = 0;  ///< Of XML.
  std::uint64_t files = 0;
  bool whole = false;            ///< The sketch kept all of it.
  std::uint64_t kept_units = 0;  ///< As XML.
  std::uint64_t kept_bytes = 0;
  SketchOptions options;
  std::uint64_t condensed_units = 0;  ///< Those whose structure, numbers and common values it kept.
};

/// The values of one attribute or leaf element. Blank ones are not counted.
struct FieldDescription {
  enum class Kind { empty, number, date, text, mixed, dropped };
  struct ValueCount {
    std::string value;
    std::uint64_t count = 0;
  };
  struct EstimatedCount {
    std::string value;
    Interval count;
  };
  /// The least and the greatest, as text with all its digits. Empty if there are none.
  struct Ends {
    std::string low, high;
  };
  /// Estimated from the sample, in equal steps from `low` to `high`.
  struct Histogram {
    double low = 0, high = 0;
    bool logarithmic = false;
    std::vector<double> bins;
  };

  Kind kind = Kind::empty;
  std::uint64_t count = 0;
  std::uint64_t numbers = 0, comma_numbers = 0, dates = 0, texts = 0, missing = 0;  ///< They add up to `count`.
  std::uint64_t longest = 0;                                                        ///< In bytes, as written.
  Ends number_range, date_range;
  bool range_is_approximate = false;  ///< It can be in a sketch of format 1.
  std::string example;                ///< Of a value that is neither a number nor a date.

  bool has_many_values = false;
  std::vector<ValueCount> values;  ///< The commonest first. None if it has many.
  std::vector<ValueCount> months;  ///< In order.
  Histogram histogram;             ///< If asked for, in the folded paths, of many numbers.
  /// At 95%. Unknown for a dropped field, in a sketch of format 1, and past 20,000 fields or 4,096 keys.
  std::optional<Interval> distinct;
  /// If asked for, of a field that has many values, all short: those that the sample met most often, at 95%.
  std::vector<EstimatedCount> commonest;

  /// Of the numbers or of the dates, whichever are more.
  [[nodiscard]] const Ends& range() const { return numbers > dates ? number_range : date_range; }
};

/// An element or an attribute, and all below it.
struct PathDescription {
  /// The values that follow one key, as `v` does `k` in `<tag k="highway" v="path"/>`.
  struct Keyed {
    std::string key;  ///< Such as `k=highway`.
    FieldDescription field;
  };

  std::string name;  ///< `@name` for an attribute; `*` for further paths, too many to list.
  std::uint64_t count = 0;
  std::uint64_t records = 0;  ///< Those of `count` that are records.
  std::uint32_t nests = 1;    ///< In the folded paths: how many of this name can stand inside each other.
  FieldDescription field;
  std::vector<Keyed> keys;  ///< By key.
  std::vector<PathDescription> children;

  [[nodiscard]] bool is_attribute() const { return name.starts_with('@'); }
};

struct DescribeOptions {
  // Only these need the record sample.
  bool histograms = false;
  bool commonest = false;
};

struct Description {
  struct File {
    std::string name;
    std::uint32_t site = 0;
    std::uint64_t bytes = 0;
    std::uint64_t documents = 0;
  };

  Overview overview;
  /// The path of the main record, which a person would call one item: `/orders/order`. Empty if there is none.
  std::string record;
  /// The documents' roots. Children come by name.
  std::vector<PathDescription> paths;
  /// The same, with an element below one of its own name counted with that. Attributes come first, then the commonest.
  std::vector<PathDescription> folded_paths;
  std::vector<File> files;
  std::vector<std::string> left_out;    ///< Inputs that could not be read.
  std::vector<std::string> notes;       ///< On flaws that were read, and files that were passed over.
  std::vector<NamedQuery> suggestions;  ///< A few queries that suit the data.
};

}  // namespace statsreduce
