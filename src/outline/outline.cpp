#include "outline/outline.hpp"

#include <fmt/format.h>

#include <set>
#include <unordered_set>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "input/byte_source.hpp"
#include "xml/limits.hpp"

namespace statsreduce {
namespace {

void add_names(NameSet& names, const PathNode& node) {
  for (const auto& [name, child] : node.children) {
    if (name == kPool) names = {{}, true};
    if (name.starts_with('@')) continue;
    names.add(NameSet::hash(name));
    add_names(names, child);
  }
}

void hang_from_inclusion(PathNode& tree, const Inclusion& inclusion, PathNode&& documents) {
  PathNode* parent = &tree;
  for (const std::string& name : inclusion.path) parent = &parent->child(name);
  parent->any_succession = true;  // its neighbours did not know the root's name
  for (auto& [name, root] : documents.children) {
    root.beyond_context = true;
    parent->child(name).merge(std::move(root));
  }
}

}  // namespace

void UnreadFiles::merge(const UnreadFiles& other) {
  if (other.count > 0 && (count == 0 || other.example < example)) example = other.example;
  count += other.count;
}

std::string UnreadFiles::note() const {
  return fmt::format("Not read: {} that may hold XML{} {}.", count_of(count, "file"), count == 1 ? "," : ", such as",
                     printable(example));
}

void Outline::add_inclusion(std::uint64_t input, const Inclusion& inclusion) {
  const std::string& shard = shards.at(inclusion.shard).name;
  if (const auto [entry, added] = inclusions.try_emplace(input, inclusion); !added) {
    fail(Fault::usage, "{} includes a shard that {} includes too; a shard can stand in one place only", shard,
         shards.at(entry->second.shard).name);
  }
}

void Outline::merge(Outline&& other) {
  shards.merge(other.shards);
  for (const auto& [identity, piece] : other.shards) shards[identity].add_piece(piece);
  for (const auto& [input, inclusion] : other.inclusions) add_inclusion(input, inclusion);
  inclusion_contexts.merge(other.inclusion_contexts);
  grammars.merge(other.grammars);
  flaws.add(other.flaws);
  passed_over += other.passed_over;
  unread.merge(other.unread);
  left_out.insert(left_out.end(), other.left_out.begin(), other.left_out.end());
  largest_unit = std::max(largest_unit, other.largest_unit);
  most_elements = std::max(most_elements, other.most_elements);
  has_remarks |= other.has_remarks;
  summary.merge(std::move(other.summary));
  summary.prune();
  for (auto& [input, tree] : other.unplaced) {
    unplaced[input].merge(std::move(tree));
    unplaced[input].prune();
  }
}

void Outline::place_inputs_of(Outline& child) {
  for (auto& [input, documents] : std::exchange(child.unplaced, {})) {
    const auto inclusion = inclusions.find(input);
    if (inclusion == inclusions.end()) {
      summary.merge(std::move(documents));
      continue;
    }
    add_names(inclusion->second.below, documents);
    const auto own = unplaced.find(shards.at(inclusion->second.shard).input);
    hang_from_inclusion(own != unplaced.end() ? own->second : summary, inclusion->second, std::move(documents));
  }
}

void Outline::adopt(Outline&& child) {
  place_inputs_of(child);
  merge(std::move(child));
}

void Outline::complete() {
  for (auto& [input, tree] : unplaced) tree.prune();
  std::ranges::sort(left_out);
}

std::vector<std::uint64_t> Outline::shard_order() const {
  std::vector<std::tuple<std::uint32_t, std::string_view, std::string_view, std::uint64_t>> places;
  for (const auto& [identity, shard] : shards) places.emplace_back(shard.site, shard.canonical, shard.name, identity);
  std::ranges::sort(places);
  std::vector<std::uint64_t> order;
  order.reserve(places.size());
  for (const auto& place : places) order.push_back(std::get<3>(place));
  return order;
}

std::uint64_t Outline::input_bytes() const {
  std::uint64_t bytes = 0;
  for (const auto& [identity, shard] : shards) bytes += shard.bytes;
  return bytes;
}

const Inclusion* Outline::inclusion_of(std::uint64_t shard) const {
  const auto inclusion = inclusions.find(shards.at(shard).input);
  return inclusion == inclusions.end() ? nullptr : &inclusion->second;
}

std::vector<Ancestor> Outline::ancestors_of_input(std::uint64_t input) const {
  std::vector<Ancestor> upwards;
  for (auto found = inclusions.find(input); found != inclusions.end();) {
    const Shard& including = shards.at(found->second.shard);
    for (std::uint64_t id = found->second.context; id != 0; id = inclusion_contexts.at(id).parent)
      upwards.push_back({id, inclusion_contexts.at(id).bytes, &including});
    found = inclusions.find(including.input);
  }
  return {upwards.rbegin(), upwards.rend()};
}

std::string Outline::unread_dtd_note() const {
  std::set<std::string_view> names;
  for (const auto& [id, grammar] : grammars) {
    if (!grammar.unread.empty()) names.insert(grammar.unread);
  }
  if (names.empty()) return "";
  return fmt::format("The DTD {}{} was not read, so any attribute defaults in it are missing; --dtd FILE gives it.",
                     quote(*names.begin()), names.size() > 1 ? fmt::format(" (and {} more)", names.size() - 1) : "");
}

std::vector<std::string> Outline::notes() const {
  std::vector<std::string> counted;
  const auto add = [&](std::uint64_t count, std::string_view noun, std::string_view rest) {
    if (count > 0) counted.push_back(count_of(count, noun) + std::string(rest));
  };
  add(flaws.late_declarations, "XML declaration", " after blank lines or extra byte order marks");
  add(flaws.further_documents, "further document", " in the same file");
  add(flaws.bare_ampersands, "bare ampersand", "");
  add(flaws.control_characters, "control character", "");
  std::vector<std::string> sentences;
  if (!counted.empty())
    sentences.push_back(fmt::format("Read despite flaws (--strict refuses them): {}.", fmt::join(counted, ", ")));
  if (passed_over > 0)
    sentences.push_back(fmt::format("Passed over {} that {} hidden or not XML.", count_of(passed_over, "file"),
                                    passed_over == 1 ? "is" : "are"));
  if (unread.count > 0) sentences.push_back(unread.note());
  if (std::string dtd = unread_dtd_note(); !dtd.empty()) sentences.push_back(std::move(dtd));
  return sentences;
}

void Outline::check_references() const {
  check_rooted(inclusion_contexts);
  for (const auto& [input, inclusion] : inclusions) {
    if (!shards.contains(inclusion.shard) || !inclusion_contexts.contains(inclusion.context))
      throw ReadError("it refers to a shard or a context that it does not list");
  }
  // A shard is included only by one of an earlier site, so inclusions form no cycle.
  for (const auto& [identity, shard] : shards) {
    const Inclusion* inclusion = inclusion_of(identity);
    if (inclusion != nullptr && shards.at(inclusion->shard).site >= shard.site)
      throw ReadError("its shards include each other");
  }
}

void check_rooted(const Contexts& contexts) {
  std::unordered_set<std::uint64_t> rooted{0};
  for (const auto& [id, context] : contexts) {
    std::vector<std::uint64_t> chain;
    for (std::uint64_t at = id; !rooted.contains(at); at = contexts.at(at).parent) {
      chain.push_back(at);
      if (!contexts.contains(at) || chain.size() > kDeepestNesting) throw ReadError("a context has no root");
    }
    rooted.insert(chain.begin(), chain.end());
  }
}

}  // namespace statsreduce
