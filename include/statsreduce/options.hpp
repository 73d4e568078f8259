#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace statsreduce {

/// What a sketch keeps. Sketches merge when they agree on all of this but `size` and `nodes`.
struct SketchOptions {
  std::uint64_t size = std::uint64_t{32} << 20;  ///< Bytes of XML in the record sample.
  std::uint64_t seed = 1;
  std::uint32_t nodes = 5000;     ///< Nodes in the node sample.
  std::uint32_t depth = 4;        ///< Radius k of a sampled node's neighbourhood, 0 to 4.
  std::string record;             ///< Name of the elements to keep or drop whole; empty to find them by size.
  std::vector<std::string> drop;  ///< Fields of which only the length is kept, such as `revision/text` or `@Body`.
};

/// How XML is read.
struct ReadOptions {
  unsigned threads = 0;  ///< 0 means one for each CPU that this process may use.
  std::string dtd;       ///< A DTD file to use in place of the one that a DOCTYPE names.
  bool strict = false;   ///< Pass every byte through Expat, and refuse what it refuses.
};

}  // namespace statsreduce
