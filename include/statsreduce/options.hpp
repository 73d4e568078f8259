#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace statsreduce {

/// What a sketch keeps. Sketches merge when they agree on all of this but `size` and `nodes`.
struct SketchOptions {
  std::uint64_t size = std::uint64_t{32} << 20;  ///< Of the record sample. Input that fits is kept whole.
  std::uint64_t seed = 1;
  std::uint32_t nodes = 5000;     ///< Nodes in the node sample.
  std::uint32_t depth = 4;        ///< Radius k of a sampled node's neighbourhood, 0 to 4.
  std::string record;             ///< Name of the elements to keep or discard whole; empty to find them by size.
  std::vector<std::string> drop;  ///< Fields of which only the length is kept, such as `revision/text` or `@Body`.
};

/// Those of `SketchOptions` that were chosen. The others follow the stored sketches among the sources, or the defaults.
struct SketchChoices {
  std::optional<std::uint64_t> size, seed;
  std::optional<std::uint32_t> nodes, depth;
  std::optional<std::string> record;
  std::optional<std::vector<std::string>> drop;

  static SketchChoices all_of(const SketchOptions& options) {
    return {options.size, options.seed, options.nodes, options.depth, options.record, options.drop};
  }
  [[nodiscard]] SketchOptions applied_to(const SketchOptions& base) const {
    return {size.value_or(base.size),   seed.value_or(base.seed),     nodes.value_or(base.nodes),
            depth.value_or(base.depth), record.value_or(base.record), drop.value_or(base.drop)};
  }
};

/// How XML is read.
struct ReadOptions {
  unsigned threads = 0;  ///< 0 means one for each CPU that this process may use.
  std::string dtd;       ///< A DTD file to use in place of the one that a DOCTYPE names.
  bool strict = false;   ///< Pass every byte through Expat, and refuse what it refuses.
};

}  // namespace statsreduce
