#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// What the writers of pages and of the footer share. The numbers here, and the ids of fields wherever we write Thrift,
// are those of parquet.thrift in Apache Parquet's specification.

namespace statsreduce {

constexpr std::string_view kParquetMagic = "PAR1";

enum class ParquetEncoding { plain = 0, run_length = 3, dictionary = 8 };

/// The least or the greatest value of a column in a row group.
struct Extreme {
  std::string bytes;  ///< In the plain encoding, but text has no length in front.
  bool is_known = false;
  bool is_exact = true;  ///< If not, it is a shorter text that still bounds all values.

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& bytes& is_known& is_exact;
  }
};

/// One column of one row group. A chunk's `metadata` is a vector of these.
struct ColumnFacts {
  std::uint64_t offset = 0;           ///< From the start of the row group.
  std::uint64_t dictionary_size = 0;  ///< Of the page that comes first, as it is stored; zero if there is none.
  std::uint64_t stored_size = 0;
  std::uint64_t raw_size = 0;  ///< Before compression.
  std::uint64_t entries = 0;   ///< Values, nulls and empty lists.
  std::uint64_t values = 0;
  Extreme least, greatest;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& offset& dictionary_size& stored_size& raw_size& entries& values& least& greatest;
  }
};

}  // namespace statsreduce
