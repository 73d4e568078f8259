#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "outline/name_set.hpp"
#include "outline/summary.hpp"
#include "scan/text_window.hpp"
#include "xml/dtd.hpp"

namespace statsreduce {

/// One file, or one member of an archive, that was read.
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

/// A container's start tag and leading children: what a unit below it can see of it.
struct Context {
  std::uint64_t parent = 0;  ///< 0 for a document's root.
  std::string bytes;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& parent& bytes;
  }
};
/// By a hash of the shard and the offset, which is never 0.
using Contexts = std::map<std::uint64_t, Context>;

/// The place in one shard where another input's root belongs. The paper and the manual call it a distinguished leaf.
struct Inclusion {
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

/// What every pass learns of a collection, exactly and whatever else it does: its shards, how they compose into one
/// tree, and the summary of its paths.
struct Outline {
  std::map<std::uint64_t, Shard> shards;          ///< By identity.
  std::map<std::uint64_t, Inclusion> inclusions;  ///< By the input that they name.
  Contexts inclusion_contexts;                    ///< Of all containers above an inclusion.
  std::map<std::uint64_t, Grammar> grammars;
  Flaws flaws;
  std::uint64_t passed_over = 0;      ///< Files that were not XML.
  UnreadFiles unread;                 ///< Some of those.
  std::vector<std::string> left_out;  ///< Why each input that `--keep-going` skipped could not be read.
  std::uint64_t largest_unit = 0;     ///< In bytes.
  std::uint64_t most_elements = 0;    ///< In one unit.
  bool has_remarks = false;           ///< Some element holds a comment or a processing instruction.

  PathNode summary;
  /// The summaries of inputs that the parent site may yet include.
  std::map<std::uint64_t, PathNode> unplaced;

  // As a `PassResult`.
  /// The other part may hold other pieces of the same shards.
  void merge(Outline&& other);
  void adopt(Outline&& child);
  void complete();
  void leave_out(std::string why) { left_out.push_back(std::move(why)); }

  /// The first half of `adopt`: each of the child's summaries goes below its inclusion, or follows as a further
  /// document.
  void place_inputs_of(Outline& child);

  /// Refuses a second inclusion of the same input.
  void add_inclusion(std::uint64_t input, const Inclusion& inclusion);

  /// The identities of the shards, in the order of the collection's documents.
  [[nodiscard]] std::vector<std::uint64_t> shard_order() const;
  [[nodiscard]] std::uint64_t input_bytes() const;

  /// Where a shard is included, if it is.
  [[nodiscard]] const Inclusion* inclusion_of(std::uint64_t shard) const;
  /// The containers of other shards that an input's root stands in, outermost first.
  [[nodiscard]] std::vector<Ancestor> ancestors_of_input(std::uint64_t input) const;

  /// A sentence on the DTDs that documents name and that were not read, or nothing.
  [[nodiscard]] std::string unread_dtd_note() const;
  /// What a reader of any answer should know: flaws that were read, files that were passed over.
  [[nodiscard]] std::vector<std::string> notes() const;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& shards& inclusions& inclusion_contexts& grammars& flaws& passed_over& unread& left_out;
    archive& largest_unit& most_elements& has_remarks& summary& unplaced;
    if constexpr (Archive::is_loading::value) check_references();
  }

  /// For what was loaded. Throws `ReadError` if it names a shard or a context that is not there.
  void check_references() const;
};

/// Throws `ReadError` unless each context leads up to a root.
void check_rooted(const Contexts& contexts);

/// The result of a pass over XML that keeps no sample. `Findings` needs a `merge` and a `serialize`.
template <class Findings>
struct Outlined : Outline {
  Findings findings;

  void merge(Outlined&& other) {
    findings.merge(std::move(other.findings));
    Outline::merge(std::move(other));
  }
  void adopt(Outlined&& child) {
    place_inputs_of(child);
    merge(std::move(child));
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned version) {
    Outline::serialize(archive, version);
    archive& findings;
  }
};

}  // namespace statsreduce
