// The main record is the outermost element that repeats and, of several, the one that holds the most. If the documents
// are themselves the items, as articles and patents are, it is their root.
//
// Nothing here may go by what is a record or a container to the sample, nor by `may_repeat`, which is only a "may"
// below a container: those change with a file's size.
#include <array>

#include "base/text.hpp"
#include "schema/record_schema.hpp"
#include "xml/names.hpp"

namespace statsreduce {
namespace {

struct KnownFormat {
  std::string_view root;
  std::string_view record;  ///< Local names from the root down; `*` is any.
};

/// Formats whose shape does not tell. A track of points looks like an order of items, an OAI-PMH record is only an
/// envelope, and in a short file a header or a rarer kind may outweigh the items. The first that is there counts.
constexpr auto kKnownFormats = std::to_array<KnownFormat>({{"gpx", "trk/trkseg/trkpt"},
                                                           {"gpx", "rte/rtept"},
                                                           {"OAI-PMH", "*/record/metadata/collection/record"},
                                                           {"OAI-PMH", "*/record/metadata/*"},
                                                           {"osm", "node"},
                                                           {"log", "trace"},
                                                           {"mediawiki", "page"},
                                                           {"rss", "channel/item"},
                                                           {"feed", "entry"},
                                                           {"uniprot", "entry"}});

constexpr auto kParagraphNames = std::to_array<std::string_view>({"p", "para", "paragraph"});
constexpr auto kSectionNames = std::to_array<std::string_view>({"sec", "section", "sect1", "chapter", "div"});
constexpr auto kListEndings = std::to_array<std::string_view>({"s", "es", "set", "list", "collection"});

/// In lower case, with no prefix and nothing between its words.
std::string bare_name(std::string_view name) {
  std::string bare = ascii_lower(local_name(name));
  std::erase_if(bare, [](char c) { return c == '-' || c == '_'; });
  return bare;
}

/// As `orders` is of `order`, and `PubmedArticleSet` of `PubmedArticle`.
bool is_named_as_list_of(std::string_view list_name, std::string_view item_name) {
  const std::string list = bare_name(list_name);
  const std::string item = bare_name(item_name);
  if (item.ends_with('y') && list == item.substr(0, item.size() - 1) + "ies") return true;
  return list.starts_with(item) && std::ranges::count(kListEndings, list.substr(item.size())) > 0;
}

class RecordFinder {
 public:
  explicit RecordFinder(const PathIndex& index) : index_(index), nodes_before_(index.size() + 1) {
    for (PathId id = 0; id < index.size(); ++id)
      nodes_before_[id + 1] = nodes_before_[id] + (is_namespace_declaration(index[id].name) ? 0 : count(id));
  }

  [[nodiscard]] PathId find() const {
    const PathId root = heaviest(elements_in(0));
    if (root == 0) return 0;
    for (const KnownFormat& format : kKnownFormats) {
      if (local_name(index_[root].name) != format.root) continue;
      if (const PathId record = follow(root, format.record); record != 0) return record;
    }
    const PathId item = heaviest(outermost_items(root));
    if (item == 0) return without_wrappers(root);
    return is_one_item(root, item) ? root : item;
  }

  /// Of every kind of document.
  [[nodiscard]] std::vector<PathId> all_items() const {
    std::vector<PathId> items;
    for (const PathId root : elements_in(0)) {
      const std::vector<PathId> below = outermost_items(root);
      items.insert(items.end(), below.begin(), below.end());
      if (below.empty()) items.push_back(without_wrappers(root));
    }
    return items;
  }

 private:
  [[nodiscard]] std::uint64_t count(PathId id) const { return index_[id].node->count; }

  /// The elements and attributes at and below a path.
  [[nodiscard]] double nodes(PathId id) const {
    return static_cast<double>(nodes_before_[index_[id].end] - nodes_before_[id]);
  }

  [[nodiscard]] bool has_fields(PathId id) const { return nodes(id) > static_cast<double>(count(id)); }

  [[nodiscard]] std::vector<PathId> elements_in(PathId parent) const {
    std::vector<PathId> elements;
    for (PathId id = parent + 1; id < index_[parent].end; id = index_[id].end) {
      if (!index_[id].is_attribute() && !index_[id].is_pool()) elements.push_back(id);
    }
    return elements;
  }

  /// 0 if there is none. A bare value is seldom an item.
  [[nodiscard]] PathId heaviest(const std::vector<PathId>& paths) const {
    const auto weight = [&](PathId id) { return has_fields(id) ? nodes(id) : nodes(id) / 10; };
    return paths.empty() ? 0 : std::ranges::max(paths, {}, weight);
  }

  [[nodiscard]] PathId follow(PathId from, std::string_view steps) const {
    for (const std::string_view step : split(steps, '/')) {
      std::vector<PathId> matches = elements_in(from);
      std::erase_if(matches, [&](PathId id) { return step != "*" && !name_matches(step, index_[id].name); });
      from = heaviest(matches);
      if (from == 0) break;
    }
    return from;
  }

  /// Whether it surely repeats, or would in a longer file.
  [[nodiscard]] bool is_item(PathId id) const {
    const PathIndex::Entry& parent = index_[index_[id].parent];
    const std::string name(index_[id].name);
    return count(id) > parent.node->count || parent.node->successions.contains({name, name}) ||
           is_named_as_list_of(parent.name, name);
  }

  [[nodiscard]] std::vector<PathId> outermost_items(PathId root) const {
    std::vector<PathId> items;
    std::vector<PathId> todo = elements_in(root);
    for (std::size_t next = 0; next < todo.size(); ++next) {
      const PathId id = todo[next];
      if (is_item(id)) {
        items.push_back(id);
      } else {
        std::ranges::copy(elements_in(id), std::back_inserter(todo));
      }
    }
    return items;
  }

  /// Where nothing repeats: `row` of `<posts><row id="1"/></posts>`.
  [[nodiscard]] PathId without_wrappers(PathId id) const {
    const std::vector<PathId> children = elements_in(id);
    return children.size() == 1 && has_fields(children[0]) ? without_wrappers(children[0]) : id;
  }

  /// A paragraph, or a section that holds prose.
  [[nodiscard]] bool is_prose(PathId id) const {
    const PathNode& node = *index_[id].node;
    const std::string_view name = local_name(index_[id].name);
    if (std::ranges::count(kParagraphNames, name) > 0) return node.is_mixed || node.unkeyed.texts > 0;
    return std::ranges::count(kSectionNames, name) > 0 && holds_prose(id);
  }

  /// Of its own, and not in the fields of its items.
  [[nodiscard]] bool holds_prose(PathId id) const {
    return std::ranges::any_of(
        elements_in(id), [&](PathId child) { return is_prose(child) || (!is_item(child) && holds_prose(child)); });
  }

  /// Whether a document is an item, of which `item` is only a part.
  [[nodiscard]] bool is_one_item(PathId root, PathId item) const {
    constexpr double share_of_a_list = 0.8;
    const std::size_t other_children = elements_in(root).size() - 1;
    if (other_children == 0 || is_named_as_list_of(index_[root].name, index_[item].name)) return false;
    // A list may have a few words of introduction.
    if (index_[item].parent == root ? is_prose(item) : holds_prose(root)) return true;
    const bool has_own_fields = other_children > 1 && nodes(item) < share_of_a_list * nodes(root);
    return has_own_fields && (count(root) > 1 || !has_fields(item));
  }

  const PathIndex& index_;
  std::vector<std::uint64_t> nodes_before_;  ///< Of all the paths before one in the index.
};

}  // namespace

PathId main_record(const PathIndex& index) { return RecordFinder(index).find(); }

std::vector<PathId> other_records(const PathIndex& index, std::span<const PathId> records) {
  std::vector<PathId> others = RecordFinder(index).all_items();
  std::erase_if(others, [&](PathId item) {
    return std::ranges::any_of(records, [&](PathId record) {
      return index.is_at_or_below(item, record) || index.is_at_or_below(record, item);
    });
  });
  std::ranges::stable_sort(others, std::greater(), [&](PathId item) { return index[item].node->count; });
  return others;
}

}  // namespace statsreduce
