#pragma once

#include <deque>
#include <functional>
#include <future>
#include <string>
#include <string_view>

namespace statsreduce {

/// Compresses a stream as independent zstd frames, so that other threads can work while the caller makes more.
class FrameWriter {
 public:
  FrameWriter(std::function<void(std::string_view)> emit, unsigned threads)
      : emit_(std::move(emit)), threads_(threads) {}

  void write(std::string_view bytes);
  void finish() { emit_finished(0); }

 private:
  void emit_finished(std::size_t may_still_run);

  std::function<void(std::string_view)> emit_;
  unsigned threads_;
  std::deque<std::future<std::string>> running_;
};

/// Throws `ReadError`.
std::string decompress_frames(std::string_view frames);

}  // namespace statsreduce
