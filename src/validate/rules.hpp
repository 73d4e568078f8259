#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/hash.hpp"
#include "statsreduce/validation.hpp"
#include "tree/tree.hpp"
#include "validate/content_model.hpp"

namespace statsreduce {

/// Keeps the first few of `violations`, by file and place.
void keep_first(std::vector<Violation>& violations);

/// The rules of a DTD that concern one element at a time. Each check gives the problem, or nothing.
class Rules {
 public:
  struct Element {
    const ElementRule* rule;
    ContentModel model;
  };

  /// Refuses a grammar that is empty or was not read whole, naming `file`: it would reject valid documents.
  Rules(Grammar grammar, std::string_view file);
  Rules(const Rules&) = delete;
  Rules& operator=(const Rules&) = delete;

  /// Null if it is not declared.
  [[nodiscard]] const Element* find(std::string_view name) const;

  /// Calls `report(id, problem)` for each invalid element from `begin` to `end`. Returns how many it checked.
  template <class Report>
  std::uint64_t check_unit(const Tree& tree, NodeId begin, NodeId end, bool is_root, Report report) const {
    std::uint64_t checked = 0;
    for (NodeId id = begin; id < end; ++id) {
      if (tree[id].kind != Node::element) continue;
      ++checked;
      std::string problem = check_element(tree, id);
      if (problem.empty() && is_root && id == begin) problem = check_root(tree[id].name());
      if (!problem.empty()) report(id, std::move(problem));
    }
    return checked;
  }

  static std::string check_attribute(const Element& element, std::string_view name,
                                     std::optional<std::string_view> value);
  static std::string check_text(const Element& element, std::string_view raw);
  static std::string undeclared(std::string_view name);
  static std::string missing_attribute(const AttributeRule& rule);
  /// `child` is empty for the end of the element.
  static std::string unexpected(const Element& element, ContentModel::State state, std::string_view child);

 private:
  [[nodiscard]] std::string check_root(std::string_view name) const;
  /// Its declaration and attributes and, unless it is open on the tree, its content.
  [[nodiscard]] std::string check_element(const Tree& tree, NodeId id) const;

  Grammar grammar_;
  TextMap<Element> elements_;
};

/// `/a/b`.
std::string path_text(const Tree& tree, NodeId id);

/// How far an element's start tag is from that of the unit that it is in.
std::uint64_t offset_in_unit(const Tree& tree, NodeId unit, NodeId id, std::string_view unit_bytes);

}  // namespace statsreduce
