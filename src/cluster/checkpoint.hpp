#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include "cluster/roster.hpp"
#include "cluster/shares.hpp"
#include "cluster/span.hpp"
#include "sketch/pass.hpp"

namespace statsreduce {

/// Finished work on disk: a sketch of some spans of one site's inputs.
struct StoredPart {
  std::string path;
  std::vector<Span> spans;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& path& spans;
  }
};

/// A folder of parts. Each appears whole or not at all, and is named after the job and site that it can serve.
class Checkpoint {
 public:
  /// `circumstances` is a hash of what else the reading depends on, such as the inputs that leaves can name.
  Checkpoint(std::string folder, const SiteReading& reading, const Site& site, const SiteRoster& roster,
             std::uint64_t circumstances);

  void store(const Partial& result, const std::vector<Span>& spans) const;

  /// The parts that are sound, do not overlap, and whose inputs are still the site's and have not changed,
  /// nor have their DTDs.
  [[nodiscard]] std::vector<StoredPart> usable_parts() const;

  static SketchData load(const StoredPart& part);

 private:
  [[nodiscard]] std::vector<std::uint64_t> stamps_of(const std::vector<Span>& spans) const;

  std::string folder_;
  std::string prefix_;
  std::map<std::string_view, std::uint64_t> stamps_;  ///< By canonical name.
};

/// What `parts` leave to be read. Adds the cuts at which they start and end to `cuts`, by input.
std::vector<Share> work_left(const SiteRoster& site, const std::vector<StoredPart>& parts,
                             std::map<std::size_t, std::vector<Cut>>& cuts);

/// Raised, from a signal handler if need be, to have every thread store what it has.
std::atomic<std::uint64_t>& checkpoint_requests();

}  // namespace statsreduce
