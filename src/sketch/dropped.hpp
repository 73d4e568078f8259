#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace statsreduce {

/// Starts a value that a sketch did not keep; its length in characters may follow. No accepted file has a zero byte.
constexpr std::string_view kDroppedMark{"\0", 1};

/// Which values a sketch keeps only the length of: the fields of `--drop`, and any that is larger than the sample.
class DropRule {
 public:
  DropRule(const std::vector<std::string>& fields, std::uint64_t size);

  /// Whether `--drop` names the field at the end of `path`, a list of names from the root.
  [[nodiscard]] bool names(std::span<const std::string_view> path) const;
  [[nodiscard]] bool is_too_long(std::uint64_t bytes) const { return bytes > longest_; }
  [[nodiscard]] bool may_change(std::string_view xml) const { return !fields_.empty() || is_too_long(xml.size()); }

  /// `xml`, which stands below the elements of `path`, without the dropped values.
  [[nodiscard]] std::string apply(std::string_view xml, std::vector<std::string_view> path) const;

 private:
  struct Field {
    bool from_root;
    std::vector<std::string> names;
  };
  std::vector<Field> fields_;
  std::uint64_t longest_;
};

}  // namespace statsreduce
