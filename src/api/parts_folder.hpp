#pragma once

#include <filesystem>
#include <string>

#include "statsreduce/extract.hpp"
#include "statsreduce/transport.hpp"

namespace statsreduce {

/// A folder of parts that appears whole or not at all: all ranks write into a hidden one, which rank 0 then renames.
class PartsFolder {
 public:
  /// Collective. Refuses a path that holds anything but parts, or that some rank does not see.
  PartsFolder(const std::string& path, Transport& transport);
  PartsFolder(const PartsFolder&) = delete;
  PartsFolder& operator=(const PartsFolder&) = delete;
  ~PartsFolder();

  /// The names sort as the numbers do.
  [[nodiscard]] std::string path_of_part(std::size_t number, std::size_t parts, RowFormat format) const;
  /// Collective.
  void commit();

 private:
  void check_replaceable() const;

  Transport& transport_;
  std::string path_;
  std::filesystem::path target_, hidden_;
};

}  // namespace statsreduce
