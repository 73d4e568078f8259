#include "stream/late_keys.hpp"

namespace statsreduce {
namespace {

/// From its start tag to its end tag.
std::string_view bytes_of(const Node& element) {
  const std::string_view raw = element.raw();
  const char* end = raw.data() + raw.size();
  if (!std::string_view(element.start, element.tag_bytes).ends_with("/>")) {
    while (*end++ != '>') continue;
  }
  return {element.start, end};
}

}  // namespace

bool LateKeys::can_read(const Expression& key) {
  return !key.contains([](const Expression& part) {
    if (part.operation == Operation::text_literal) return false;
    if (is_comparison(part.operation)) return part.compared != Compared::texts;
    const auto has_namespace = [](const PathStep& step) { return step.uri.has_value(); };
    return part.operation != Operation::path || !part.goes_down() || std::ranges::any_of(part.steps, has_namespace);
  });
}

LateKeys::LateKeys(const Expression& key) : key_(key) {
  projection_.keep_all_elements();
  projection_.add(key);
}

Texts LateKeys::read(const Batch& batch, std::span<const NodeId> records, Evaluator& keeper) {
  Tree& tree = records_.tree;
  tree.rewind({});
  shredder_.forget_if_full();
  Focus copies;
  for (const NodeId record : records) {
    copies.nodes.push_back(tree.size());
    shredder_.add(tree, bytes_of(batch.tree[record]), true);
  }
  Converter converter({});
  Evaluator evaluator(records_, converter);
  Texts keys = evaluator.texts(key_, copies);
  for (std::string_view& key : keys.items) key = keeper.keep(key);
  return keys;
}

}  // namespace statsreduce
