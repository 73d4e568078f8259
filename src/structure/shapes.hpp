#pragma once

#include <map>
#include <span>
#include <string>

#include "sketch/model/sketch.hpp"
#include "structure/tuples.hpp"

namespace statsreduce {

/// Which values are part of a label. Those of a field that has few are, if they repeat and are not numbers or dates:
/// ids and free text would make every neighbourhood unique. Fields go by name, so that a label means the same at any
/// depth.
class DiscreteFields {
 public:
  /// Adds a collection. With several, a field is discrete if it is so in all of them together.
  void add(const PathNode& summary);

  /// `field` is `@name`, or empty for the element's text. `key` is as in `k=highway`, or empty.
  [[nodiscard]] bool has(std::string_view element, std::string_view field, std::string_view key) const;

 private:
  std::map<std::string, FieldStats, std::less<>> fields_;
  mutable std::map<std::string, bool, std::less<>> decided_;
};

/// The node sample of the global tree, each node labelled by its neighbourhood of radius `k`, written as in
/// `order(country=U.K., sales), order`. With a `root`, only nodes of that name are kept.
LabelledSample label_nodes(const SketchData& sketch, const DiscreteFields& discrete, unsigned k,
                           const std::string& root = {});

}  // namespace statsreduce
