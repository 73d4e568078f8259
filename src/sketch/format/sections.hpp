#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/hash.hpp"
#include "base/portable.hpp"
#include "sketch/format/frames.hpp"

// The container of a stored sketch. It knows nothing of what the sections hold. docs/file-format.md has the layout.

namespace statsreduce {

constexpr int kFormatVersion = 2;

struct SectionEntry {
  std::string name;
  std::uint32_t version = 1;
  bool essential = true;  ///< A program that does not know it must refuse the file. Else it passes over it.
  std::uint64_t offset = 0, bytes = 0;
  std::uint64_t checksum = 0;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& name& version& essential& offset& bytes& checksum;
  }
};

class SectionWriter {
 public:
  SectionWriter(std::function<void(std::string_view)> emit, unsigned threads);

  /// `entry` needs only what comes before its offset.
  template <class... Values>
  void add(const SectionEntry& entry, const Values&... values) {
    add_bytes(entry, to_portable(values...), Effort::fair);
  }
  void add_bytes(const SectionEntry& entry, std::string bytes, Effort effort);
  /// Writes the directory.
  void finish();

 private:
  /// Other threads compress while the caller makes more.
  struct Waiting {
    SectionEntry entry;
    std::future<std::string> frames;
    bool has_thread = false;
  };

  void write_first_waiting();
  void write(std::string_view bytes);

  std::function<void(std::string_view)> emit_;
  unsigned threads_;
  std::deque<Waiting> waiting_;
  unsigned busy_threads_ = 0;
  std::uint64_t written_ = 0;
  XXH3_state_t checksum_{};
  std::vector<SectionEntry> directory_;
};

/// The bytes of a stored sketch, in memory or in a file that stays open. Any thread may read. Faults are `ReadError`s.
class StoredBytes {
 public:
  static std::shared_ptr<const StoredBytes> of_file(const std::string& path);
  static std::shared_ptr<const StoredBytes> in_memory(std::string bytes);
  virtual ~StoredBytes() = default;

  [[nodiscard]] virtual std::uint64_t size() const = 0;
  /// All of them, or it throws.
  [[nodiscard]] virtual std::string read(std::uint64_t offset, std::uint64_t bytes) const = 0;

  /// Checks the first bytes.
  [[nodiscard]] int format_version() const;
  /// All between the version and the last checksum, which it checks. Every format has that frame.
  [[nodiscard]] std::string checked_body() const;
};

/// Whether the bytes start as those of any format do.
bool starts_as_sketch(std::string_view start);

class SectionReader {
 public:
  /// Reads and checks the directory.
  explicit SectionReader(std::shared_ptr<const StoredBytes> bytes);

  [[nodiscard]] const std::vector<SectionEntry>& directory() const { return directory_; }

  template <class... Values>
  void read(const std::string& name, Values&... values) const {
    PortableReader(bytes_of(name)).read_all(values...);
  }
  /// With `padding` zeros after them.
  [[nodiscard]] std::string bytes_of(const std::string& name, std::size_t padding = 0) const;

 private:
  std::shared_ptr<const StoredBytes> bytes_;
  std::vector<SectionEntry> directory_;  ///< By name.
};

}  // namespace statsreduce
