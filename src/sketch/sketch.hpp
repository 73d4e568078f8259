#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "scan/dtd.hpp"
#include "scan/text_window.hpp"
#include "sketch/node_sample.hpp"
#include "sketch/record_sample.hpp"
#include "sketch/summary.hpp"
#include "statsreduce/options.hpp"

namespace statsreduce {

/// One file, or one member of an archive, that went into a sketch.
struct Shard {
  std::string name;
  std::string canonical;    ///< Of its input.
  std::uint64_t input = 0;  ///< The hash of `canonical`.
  std::uint32_t site = 0;
  std::uint64_t bytes = 0;  ///< Of XML.
  std::uint64_t documents = 0;
  std::uint64_t grammar = 0;  ///< Of its DTD, if it has one.

  void add_piece(const Shard& piece) {
    bytes += piece.bytes;
    documents += piece.documents;
    grammar = std::max(grammar, piece.grammar);
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& name& canonical& input& site& bytes& documents& grammar;
  }
};

/// A distinguished leaf: the place in one shard where another input's root belongs.
struct Leaf {
  std::uint64_t shard = 0;
  std::uint64_t offset = 0;
  std::uint64_t context = 0;
  std::vector<std::string> path;  ///< Of its parent, within the shard.
  NameSet below;                  ///< All names that hang from it.

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& shard& offset& context& path& below;
  }
};

/// One ancestor of a unit.
struct Ancestor {
  std::uint64_t context = 0;
  std::string_view bytes;
  const Shard* shard = nullptr;
};

/// Files that were passed over although they may hold XML, which every answer mentions.
struct UnreadFiles {
  std::uint64_t count = 0;
  std::string example;  ///< A name, and what it is.

  void merge(const UnreadFiles& other);
  [[nodiscard]] std::string note() const;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& count& example;
  }
};

/// The public options have no `serialize` of their own.
struct StoredOptions : SketchOptions {
  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& size& seed& nodes& depth& record& drop;
  }
};

/// All that is known of a collection after one pass.
struct SketchData {
  StoredOptions options;
  std::map<std::uint64_t, Shard> shards;  ///< By identity.
  std::map<std::uint64_t, Leaf> leaves;   ///< By the input that they name.
  std::map<std::uint64_t, Grammar> grammars;
  Flaws flaws;
  std::uint64_t passed_over = 0;      ///< Files that were not XML.
  UnreadFiles unread;                 ///< Some of those.
  std::vector<std::string> left_out;  ///< Why each input that `--keep-going` skipped could not be read.
  std::uint64_t largest_unit = 0;     ///< In bytes.
  std::uint64_t most_elements = 0;    ///< In one unit.
  bool joins_dropped_text = false;    ///< Format 1 made one text node of a dropped leaf that comments parted.

  PathNode summary;
  /// The summaries of inputs that the parent site may yet hang from a leaf.
  std::map<std::uint64_t, PathNode> unplaced;
  RecordSample records;
  NodeSample nodes;

  SketchData() : SketchData(SketchOptions{}) {}
  explicit SketchData(const SketchOptions& chosen);

  /// Joins another part of the same site, which may hold other pieces of the same shards.
  void merge(SketchData&& other);

  /// Joins a child site: each of its inputs goes to the leaf that names it, or follows as a further document.
  void adopt(SketchData&& child);

  /// Ends a site, once it has all its parts and children.
  void complete();

  /// Joins a sketch of other inputs. Refuses one that has a shard of ours, or was made with other options.
  void append(SketchData&& other);

  /// The identities of the shards, in the order of the collection's documents.
  [[nodiscard]] std::vector<std::uint64_t> shard_order() const;
  [[nodiscard]] std::uint64_t input_bytes() const;

  /// The leaf that a shard hangs from, if any.
  [[nodiscard]] const Leaf* leaf_above(std::uint64_t shard) const;

  /// The contexts from a document's root down to `context` in `shard`, across distinguished leaves.
  [[nodiscard]] std::vector<Ancestor> ancestors(std::uint64_t shard, std::uint64_t context) const;

  /// A sentence on the DTDs that documents name and that were not read, or nothing.
  [[nodiscard]] std::string unread_dtd_note() const;

  /// Throws `ReadError` if it still waits for other pieces or sites.
  void check_complete() const;
  /// Throws `ReadError` if a part names a shard or a context that is not there.
  void check_references() const;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& options& shards& leaves& grammars& flaws& passed_over& left_out& largest_unit& most_elements;
    archive& summary& unplaced& nodes& records& unread& joins_dropped_text;
    if constexpr (Archive::is_loading::value) check_references();
  }
};

/// Adds a leaf, unless another names the same input.
void add_leaf(SketchData& sketch, std::uint64_t input, const Leaf& leaf);

/// Refuses options whose sketches could not be merged.
void check_compatible(const SketchOptions& first, const SketchOptions& second);

}  // namespace statsreduce
