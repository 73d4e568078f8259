#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sketch/model/unit_list.hpp"

namespace statsreduce {

/// All units of an input that fits `--size`, as XML. It knows no features, so it is small even for millions of tiny
/// records.
class InputCopy {
 public:
  void add(KeptUnit unit, std::string_view xml);
  void clear();
  void merge(InputCopy&& other);

  [[nodiscard]] std::uint64_t units() const;
  [[nodiscard]] std::uint64_t bytes() const;

  /// By shard and offset, however they came.
  void for_each(const std::function<void(const KeptUnit&, std::string_view xml)>& visit) const;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& stretches_;
  }

 private:
  /// Units in order, with their XML one after the other.
  struct Stretch {
    UnitList units;
    std::string xml;

    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& units& xml;
    }
  };

  std::vector<Stretch> stretches_;
  std::pair<std::uint64_t, std::uint64_t> last_place_{UINT64_MAX, UINT64_MAX};  ///< Of the last stretch, if it is ours.
};

}  // namespace statsreduce
