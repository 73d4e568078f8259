#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

#include "input/decompress.hpp"

namespace statsreduce {
namespace {

/// Reads its source on a thread of its own, into a ring of blocks.
class ReadAhead final : public ByteSource {
 public:
  explicit ReadAhead(std::unique_ptr<ByteSource> inner)
      : inner_(std::move(inner)), thread_([this](const std::stop_token& stop) { produce(stop); }) {}

  std::size_t read(std::span<char> out) override {
    if (rest_.empty()) {
      std::unique_lock lock(mutex_);
      released_ = taken_;
      // Waking the producer for every block would cost more than the block.
      if (produced_ - released_ <= kBlocks / 2) changed_.notify_all();
      changed_.wait(lock, [&] { return taken_ < produced_ || ended_; });
      if (taken_ == produced_) {
        if (error_) std::rethrow_exception(error_);
        return 0;
      }
      const Block& block = blocks_[taken_++ % kBlocks];
      rest_ = {block.bytes.data(), block.size};
    }
    return hand_over(rest_, out);
  }

 private:
  static constexpr std::size_t kBlocks = 8;
  struct Block {
    std::vector<char> bytes;
    std::size_t size = 0;
  };

  void produce(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (!ended_ && changed_.wait(lock, stop, [&] { return produced_ - released_ < kBlocks; })) {
      Block& block = blocks_[produced_ % kBlocks];
      lock.unlock();
      try {
        block.bytes.resize(1 << 19);
        block.size = inner_->read(block.bytes);
      } catch (...) {
        block.size = 0;
        error_ = std::current_exception();
      }
      lock.lock();
      ended_ = block.size == 0;
      if (!ended_) ++produced_;
      changed_.notify_all();
    }
  }

  std::unique_ptr<ByteSource> inner_;
  std::array<Block, kBlocks> blocks_;
  std::string_view rest_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::size_t produced_ = 0, taken_ = 0, released_ = 0;
  bool ended_ = false;
  std::exception_ptr error_;
  std::jthread thread_;  // last, so that it stops before the rest goes
};

/// Cuts a multi-stream bzip2 file at stream headers and decompresses the batches side by side. The decoder confirms
/// each cut: a batch that does not end with a stream is an error.
class ParallelBzip2 final : public ByteSource {
 public:
  ParallelBzip2(ByteSource& packed, unsigned threads) : packed_(packed), threads_(threads) {}

  std::size_t read(std::span<char> out) override {
    while (true) {
      if (!rest_.empty()) return hand_over(rest_, out);
      if (const std::size_t got = current_.decoder ? current_.decoder->read(out) : 0; got > 0) return got;
      while (running_.size() < threads_ && !last_batch_started_) start_batch();
      if (running_.empty()) return 0;
      current_ = running_.front().get();
      running_.pop_front();
      rest_ = current_.start;
    }
  }

 private:
  static constexpr std::size_t kBatchBytes = 1 << 19;
  static constexpr std::size_t kSearchBytes = 8 << 20;
  static constexpr std::size_t kDecodedAhead = 32 << 20;

  struct Batch {
    std::unique_ptr<ByteSource> packed;
    std::unique_ptr<ByteSource> decoder;  // gives what follows `start`
    std::string start;
  };

  static std::size_t find_stream(std::string_view packed) {
    constexpr std::string_view block_magic = "1AY&SY";  // after "BZh" and the block size
    for (std::size_t at = packed.find(block_magic, kBatchBytes); at != std::string_view::npos;
         at = packed.find(block_magic, at + 1)) {
      // Zeros before a stream must stay with it, or they would pass for padding at the end of a batch.
      const bool after_zeros = packed[at - 5] == '\0';
      if (packed.substr(at - 4, 3) == "BZh" && !after_zeros) return at - 4;
    }
    return std::string_view::npos;
  }

  void start_batch() {
    std::string_view packed = packed_.peek(2 * kBatchBytes);
    std::size_t end = find_stream(packed);
    if (end == std::string_view::npos) end = find_stream(packed = packed_.peek(kSearchBytes));
    Batch batch;
    last_batch_started_ = end == std::string_view::npos;
    if (last_batch_started_) {  // one long stream, or the file's last ones
      batch.decoder = decompress(Compression::bzip2, packed_);
    } else {
      batch.packed = std::make_unique<MemorySource>(std::string(packed.substr(0, end)));
      batch.decoder = decompress(Compression::bzip2, *batch.packed);
      packed_.skip(end);
    }
    running_.push_back(std::async(std::launch::async, [batch = std::move(batch)]() mutable {
      read_into(batch.start, *batch.decoder, kDecodedAhead);
      return std::move(batch);
    }));
  }

  Lookahead packed_;
  unsigned threads_;
  bool last_batch_started_ = false;
  Batch current_;
  std::string_view rest_;
  std::deque<std::future<Batch>> running_;
};

}  // namespace

std::unique_ptr<ByteSource> decompress_ahead(Compression compression, ByteSource& packed, unsigned helpers) {
  if (helpers == 0) return decompress(compression, packed);
  // Scanning takes a fiftieth of bzip2's time, so the reader's own CPU is free for one more batch.
  return std::make_unique<ReadAhead>(compression == Compression::bzip2
                                         ? std::make_unique<ParallelBzip2>(packed, helpers + 1)
                                         : decompress(compression, packed));
}

}  // namespace statsreduce
