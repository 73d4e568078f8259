#include "outline/name_set.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "base/text.hpp"

namespace statsreduce {

std::uint32_t NameSet::hash(std::string_view name) { return static_cast<std::uint32_t>(hash_text(local_name(name))); }

void NameSet::add(std::uint32_t name_hash) {
  const auto place = std::ranges::lower_bound(hashes, name_hash);
  if (many || (place != hashes.end() && *place == name_hash)) return;
  hashes.insert(place, name_hash);
  if (hashes.size() > kMost) *this = {{}, true};
}

void NameSet::merge(const NameSet& other) {
  if (other.many) *this = other;
  for (const std::uint32_t name_hash : other.hashes) add(name_hash);
}

}  // namespace statsreduce
