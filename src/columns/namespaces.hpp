#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "tree/tree.hpp"

namespace statsreduce {

/// Finds the namespaces of one tree's nodes, while that does not change.
class NamespaceFinder {
 public:
  explicit NamespaceFinder(const Tree& tree) : tree_(tree) {}

  /// Empty if it has none. It lasts as long as the finder.
  std::string_view uri_of(NodeId id);

 private:
  void read_declarations();

  const Tree& tree_;
  bool has_read_ = false;
  std::map<std::pair<NodeId, std::string_view>, std::string> uris_;  ///< By the declaring element and the prefix.
};

}  // namespace statsreduce
