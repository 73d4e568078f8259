#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "scan/splitter.hpp"
#include "sketch/build/attachments.hpp"
#include "sketch/model/node_sample.hpp"

namespace statsreduce {

/// Algorithm 2 on the scanner's tape: draws the nodes, and follows each until its neighbourhood and interval are known.
class NodeSampler {
 public:
  NodeSampler(NodeSample& sample, const Scanner& scanner, const DropRule& drop)
      : sample_(sample), scanner_(scanner), drop_(drop) {}

  /// A container that is open where a piece starts.
  struct OpenContainer {
    const Path* path;
    std::uint64_t bits;  ///< Its random stream.
  };

  /// Starts a shard, or a piece of one that lies within `containers`. If another shard may
  /// include this one, `root_patch` names the neighbourhood of its root.
  void start(std::uint64_t shard, std::uint64_t offset, std::span<const OpenContainer> containers,
             std::uint64_t root_patch);

  /// `bits` is the unit's random stream. The least of its m draws is drawn first, so most units cost one compare.
  void offer(const Unit& unit, std::uint64_t bits) {
    if (to_unit_interval(first_draw(bits)) <= unit.elements * rate()) draw(unit, bits);
  }
  static constexpr std::uint64_t first_draw(std::uint64_t bits) { return combine(bits, 0); }
  /// Each node's chance of being kept, or more.
  [[nodiscard]] double rate() const { return sample_.capacity > 0 ? sample_.kept.rate() : 0; }

  /// The token `at` includes `input`, among the children of `parent`.
  void pass_inclusion(std::uint64_t input, std::size_t at, const Path& parent);

  /// Follows the unfinished nodes to the end of the tape.
  void catch_up();
  void tape_released(std::size_t tokens);

  /// Ends the piece. What is unfinished goes on in the next, at `offset`.
  void finish(std::uint64_t offset);

 private:
  struct Watcher {
    /// The next element at `depth`, unless its parent ends first, takes `slot`.
    struct Expected {
      std::uint32_t depth;
      std::uint8_t slot;
    };

    SampledNode node;         ///< A patch has the path of its first node, without the name.
    double priority = 0;      ///< For a patch, of the container whose rest it follows.
    std::uint64_t patch = 0;  ///< Set if this is a patch and not a sampled node.
    std::uint64_t id = 0;
    TapePosition at;
    std::uint32_t depth = 0;  ///< Of the node while we are inside it, and then 0.
    std::array<Expected, 8> expected{};
    std::size_t expecting = 0;
    bool below_expected = false;  ///< We are in an element at least as deep as the next one expected.
    std::uint64_t tag_offset = 0;
    enum { idle, in_tag, at_text } copying = idle;

    [[nodiscard]] std::uint32_t expected_depth() const { return expecting > 0 ? expected[expecting - 1].depth : 0; }
    [[nodiscard]] bool done() const { return depth == 0 && expecting == 0 && copying == idle; }
  };

  void draw(const Unit& unit, std::uint64_t bits);
  Watcher watcher(TapePosition at, std::uint32_t depth, std::uint32_t first_depth);
  Watcher& add_patch(std::uint64_t id, TapePosition at, std::uint32_t depth, const Path& parent);
  void follow(Watcher& watcher);
  void apply(Watcher& watcher, const Token& token, const Op& op);
  std::uint8_t take_slot(Watcher& watcher, bool with_children) const;
  void keep(Watcher&& watcher);
  [[nodiscard]] std::uint64_t patch_at(std::uint64_t offset, std::uint32_t depth) const;

  NodeSample& sample_;
  const Scanner& scanner_;
  const DropRule& drop_;
  std::uint64_t shard_ = 0;
  std::uint64_t root_patch_ = 0;
  std::uint64_t watchers_made_ = 0;
  std::size_t usual_bytes_ = 0;  ///< Room that most neighbourhoods fit, so that they need not grow.
  std::string path_;
  std::vector<Watcher> unfinished_;
  std::vector<std::pair<std::uint32_t, double>> chosen_;  ///< Elements of one unit, by number, with their priorities.
};

}  // namespace statsreduce
