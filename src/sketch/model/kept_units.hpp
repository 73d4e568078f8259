#pragma once

#include <boost/mpl/bool.hpp>
#include <boost/serialization/is_bitwise_serializable.hpp>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/hash.hpp"
#include "scan/splitter.hpp"

namespace statsreduce {

struct KeptUnit {
  std::uint64_t shard = 0;
  std::uint64_t offset = 0;
  std::uint64_t context = 0;  ///< Of its parent or, for a container, its own. 0 for a root that is a record.
  std::uint32_t length = 0;   ///< Of its XML, or of its row.
  std::uint32_t cost = 0;     ///< About the most that it can take in a file. For XML that is its length.
  std::uint16_t leading_rank = 0;
  UnitKind kind = UnitKind::record;

  /// Then its nodes are those of its context, and a condensed level has no row for it.
  [[nodiscard]] bool is_in_context() const { return kind == UnitKind::container || leading_rank > 0; }
  [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> place() const { return {shard, offset}; }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& shard& offset& context& length& cost& leading_rank& kind;
  }
};

/// The random stream of one unit. Its first number is the unit's draw.
constexpr std::uint64_t unit_bits(std::uint64_t seed, std::uint64_t shard, std::uint64_t offset) {
  return combine(combine(seed, shard), offset);
}

/// The units of one level, and their bytes one after the other.
class KeptUnits {
 public:
  /// For each unit, where it is now.
  using NewPlaces = std::vector<std::uint32_t>;
  static constexpr std::uint32_t kDiscarded = UINT32_MAX;

  [[nodiscard]] std::span<const KeptUnit> units() const { return units_; }
  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  [[nodiscard]] std::span<char> bytes_to_change() { return bytes_; }
  [[nodiscard]] std::uint64_t held() const { return bytes_.size() + units_.size() * sizeof(KeptUnit); }

  /// `room` is about the most that will ever be held.
  void add(KeptUnit unit, std::string_view bytes, std::uint64_t room);
  void append(KeptUnits&& other);

  /// Removes those whose place is `kDiscarded`, and sets the places of the others.
  void compact(NewPlaces& places);
  /// The memory that discarded units have used.
  void release_spare();
  /// By shard and offset. Returns nothing if they were in that order.
  NewPlaces sort();

  /// `change` returns a unit's new bytes, and may set its cost.
  void rewrite(const std::function<std::string(KeptUnit&, std::string_view bytes)>& change);

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& units_& bytes_;
  }

 private:
  std::vector<KeptUnit> units_;
  std::string bytes_;
};

}  // namespace statsreduce

// A message between ranks has up to a million, and then takes them in one copy.
BOOST_IS_BITWISE_SERIALIZABLE(statsreduce::KeptUnit)
