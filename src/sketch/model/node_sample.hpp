#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "outline/dropped.hpp"
#include "outline/name_set.hpp"
#include "sketch/model/reservoir.hpp"

namespace statsreduce {

/// Longer values are not kept in a neighbourhood.
constexpr std::size_t kLongestNodeValue = 128;

/// Every node within k hops, each to a first child or a next sibling, of one node. That node has slot 1; slot s has its
/// first child at 2s and its next sibling at 2s + 1.
struct Neighbourhood {
  /// Where it goes on in another piece or shard.
  struct Hole {
    std::uint8_t slot = 0;
    std::uint64_t patch = 0;

    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& slot& patch;
    }
  };
  static constexpr char kSeparator = '\xFF';  // never in UTF-8

  /// For each node, in document order: the separator, the slot, the start tag and, for a leaf, its text.
  std::string nodes;
  std::vector<Hole> holes;

  static constexpr unsigned distance(unsigned slot) { return static_cast<unsigned>(std::bit_width(slot)) - 1; }

  /// The XML of each slot, and nothing where there is no node.
  [[nodiscard]] std::array<std::string_view, 32> by_slot() const;

  /// `parent` is in the parent of slot 1.
  void drop_values(const DropCursor& parent);

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& nodes& holes;
  }
};

/// A node of Algorithm 2. Its interval is in bytes of its shard, which order and nest just as pre-order numbers do.
struct SampledNode {
  std::uint64_t shard = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::uint64_t ends_in = 0;  ///< The patch that knows `end`, while that is in another piece.
  std::string path;           ///< Within the shard.
  Neighbourhood neighbourhood;
  NameSet below;

  /// From its shard's root to its parent.
  [[nodiscard]] std::vector<std::string_view> ancestor_names() const;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& shard& begin& end& ends_in& path& neighbourhood& below;
  }
};

/// The patch for what follows the inclusion of `input`: the next siblings of that input's root.
constexpr std::uint64_t patch_after_inclusion(std::uint64_t input) { return ~input; }

/// The N nodes of smallest draw.
struct NodeSample {
  std::uint32_t capacity = 0;
  std::uint32_t depth = 0;
  bool trimmed = false;  ///< Some leaves lost the white space around their text, as in format 1.
  Reservoir<SampledNode> kept;

  /// What follows a cut at one depth, or a shard's root: the first node's neighbourhood, and the rest of its parent.
  std::map<std::uint64_t, SampledNode> patches;

  /// A node with a very long tag or path counts as several, or the sample's bytes would have no bound. Its neighbours
  /// cannot count, because some are known only later. Whoever asks for more nodes than the default gets them all.
  [[nodiscard]] std::uint32_t charge(const SampledNode& node) const;

  void merge(NodeSample&& other);

  /// Fills the holes, once a site has all its pieces and children. What concerns the roots of `unplaced` inputs waits
  /// for the parent site.
  void stitch(const std::vector<std::uint64_t>& unplaced);

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& capacity& depth& trimmed& kept& patches;
  }
};

}  // namespace statsreduce
