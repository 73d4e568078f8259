#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace statsreduce {

/// Starts a value that a sketch did not keep; its length in characters may follow. No accepted file has a zero byte.
constexpr std::string_view kDroppedMark{"\0", 1};

inline bool has_dropped_text(std::string_view text) {
  return text.find(kDroppedMark.front()) != std::string_view::npos;
}

/// The characters of a decoded text, with those that were dropped from it.
std::size_t length_before_dropping(std::string_view text);

/// Which values a sketch keeps only the length of: those that `--drop` names, and any that is larger than the sample.
/// Naming an element drops its text, its attributes and all below it. `a/text()` drops only its text.
class DropRule {
 public:
  /// Drops nothing.
  DropRule() = default;
  DropRule(const std::vector<std::string>& fields, std::uint64_t size);

  /// From now on `/a/b` also matches below other elements, where an inclusion may have put its file.
  void match_at_any_depth();

  [[nodiscard]] bool names_fields() const { return !fields_.empty(); }
  /// Whether any step of any field matches that element.
  [[nodiscard]] bool mentions(std::string_view element) const;
  [[nodiscard]] bool is_too_long(std::uint64_t bytes) const { return bytes > longest_; }
  [[nodiscard]] bool may_change(std::string_view xml) const { return names_fields() || is_too_long(xml.size()); }

 private:
  friend class DropCursor;
  struct Field {
    bool from_root;
    std::vector<std::string> names;
  };

  /// Whether a field is named by all of `path`, a list of names from the root.
  [[nodiscard]] bool names(std::span<const std::string_view> path) const;

  std::vector<Field> fields_;
  std::uint64_t longest_ = UINT64_MAX;
};

/// A place in a document, moved from element to element, and what a rule drops there. The names must outlive it.
class DropCursor {
 public:
  explicit DropCursor(const DropRule& rule, std::span<const std::string_view> path = {});

  void enter(std::string_view element);
  void leave();

  /// The text that stands directly in the current element.
  [[nodiscard]] bool drops_text();
  /// `name` is `@name`. Namespace declarations are part of the names, and stay unless they are named themselves.
  [[nodiscard]] bool drops_attribute(std::string_view name);

  /// `xml`, which stands in the current element, without the dropped values. What it leaves open stays entered.
  [[nodiscard]] std::string apply(std::string_view xml);

 private:
  [[nodiscard]] bool names_child(std::string_view name);

  const DropRule* rule_;
  std::vector<std::string_view> path_;
  std::size_t levels_in_dropped_ = 0;  ///< The open elements from the outermost dropped one on.
};

}  // namespace statsreduce
