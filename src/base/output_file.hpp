#pragma once

#include <string>
#include <string_view>

namespace statsreduce {

/// A file that appears whole or not at all: it is written without a name, or under a temporary one, and then renamed.
/// Making one early shows whether the path can be written. Devices and pipes are written in place.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail_to_write() const;

  std::string path_;
  std::string target_;  ///< Where links lead; empty when writing in place.
  std::string temporary_;
  bool named_ = false;
  int descriptor_ = -1;
};

}  // namespace statsreduce
