#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "statsreduce/source.hpp"

namespace statsreduce {

/// A file or pipe to read. It may be compressed, and it may be an archive.
struct Input {
  std::string path;           ///< As the user would write it.
  std::string canonical;      ///< Absolute and free of links, with the host in front where the disk is a host's own.
  std::uint64_t bytes = 0;    ///< On disk; 0 for a pipe.
  bool regular = false;       ///< Can be read twice, and from any offset.
  bool in_folder = false;     ///< Was not named itself, so it is passed over unless it is XML.
  std::uint64_t changed = 0;  ///< When it was last written, in nanoseconds.
  std::uint32_t depth = 0;    ///< Folders between the one that the user named and its own.
  const Source* callers = nullptr;  ///< Memory or a stream, in place of `path`. It stays in its own process.

  [[nodiscard]] bool can_be_read_again() const { return regular || (callers != nullptr && callers->bytes); }

  /// The time that one of its bytes takes, in bytes of plain XML. It goes by the name, and only balances work.
  [[nodiscard]] double cost_per_byte() const;
  [[nodiscard]] double cost() const { return kCostOfOpening + cost_per_byte() * static_cast<double>(bytes); }
  static constexpr double kCostOfOpening = 20000;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& path& canonical& bytes& regular& in_folder& changed& depth;
  }
};

/// The inputs that a name stands for: a file, `-`, everything below a folder, or the matches of a wildcard pattern.
/// Empty if there is no such thing.
std::vector<Input> list_inputs(const std::string& name);

/// Refuses a file that is no longer as it was listed: what was read of it may be of neither version.
void check_unchanged(const Input& input);

/// The names in a file that has one on each line.
std::vector<std::string> read_name_list(const std::string& path);

}  // namespace statsreduce
