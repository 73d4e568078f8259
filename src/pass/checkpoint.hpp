#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "pass/pass.hpp"
#include "pass/read_range.hpp"

namespace statsreduce {

/// Finished work on disk: the result of some ranges of one site's inputs.
struct StoredPart {
  std::string path;
  std::vector<ReadRange> ranges;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& path& ranges;
  }
};

/// A folder of parts. Each appears whole or not at all, and is named after the job and site that it can serve.
class Checkpoint {
 public:
  /// `circumstances` is a hash of what else the results depend on, such as the inputs that can be included.
  Checkpoint(std::string folder, const PartFormat& format, const PassSettings& settings, std::uint64_t circumstances);

  /// Each of the site's inputs, before anything is stored or resumed. It must outlive this.
  void add_input(const Input& input);

  void store(const AnyResult& result, const std::vector<ReadRange>& ranges, const DtdFiles& dtd_files) const;

  /// The parts that are sound, do not overlap, and whose inputs are still the site's and have not changed,
  /// nor have their DTDs.
  [[nodiscard]] std::vector<StoredPart> usable_parts() const;

  [[nodiscard]] Partial load(const StoredPart& part) const { return format_.read(part.path); }

 private:
  [[nodiscard]] std::vector<std::uint64_t> stamps_of(const std::vector<ReadRange>& ranges) const;

  std::string folder_;
  const PartFormat& format_;
  std::string prefix_;
  std::map<std::string_view, std::uint64_t> stamps_;  ///< By canonical name.
};

}  // namespace statsreduce
