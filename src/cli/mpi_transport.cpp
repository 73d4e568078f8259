#include "cli/mpi_transport.hpp"

// CMake defines this, and Boost defines it again.
#undef OMPI_SKIP_MPICXX

#include <boost/mpi/collectives.hpp>
#include <boost/mpi/communicator.hpp>
#include <boost/mpi/environment.hpp>
#include <boost/mpi/nonblocking.hpp>
#include <boost/serialization/string.hpp>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <list>
#include <thread>

#include "base/fail.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"

namespace statsreduce {
namespace {

namespace mpi = boost::mpi;

/// MPI counts in `int`, and a message over 2 GiB can arrive silently wrong.
constexpr std::size_t kChunkBytes = 64 << 20;
/// Boost.MPI adds up all ranks' sizes, and its own framing, in an `int` too.
constexpr std::uint64_t kMostGathered = 2'000'000'000;

class MpiTransport final : public LaunchedTransport {
 public:
  MpiTransport() {
    if (rank_ == 0 && size_ > 1 && mpi::environment::thread_level() >= mpi::threading::serialized) {
      listener_ = std::jthread([this](const std::stop_token& stop) { listen_for_failures(stop); });
    }
  }

  [[nodiscard]] std::size_t rank() const override { return rank_; }
  [[nodiscard]] std::size_t size() const override { return size_; }

  void send(std::size_t to, std::size_t tag, std::string message) override {
    const std::lock_guard lock(mutex_);
    Outgoing& outgoing = outgoing_.emplace_back();
    outgoing.header = {message.size(), hash_text(message), tag};
    outgoing.message = std::move(message);
    const int target = static_cast<int>(to);
    requests_.push_back(world_.isend(target, mpi_tag(tag), outgoing.header.data(), kHeaderWords));
    for (std::size_t at = 0; at < outgoing.message.size(); at += kChunkBytes) {
      requests_.push_back(
          world_.isend(target, mpi_tag(tag), outgoing.message.data() + at, chunk_at(at, outgoing.message)));
    }
  }

  std::string receive(std::size_t from, std::size_t tag) override {
    const int source = static_cast<int>(from);
    const auto receive_into = [&](auto* items, int count) {
      mpi::request request;
      locked([&] { request = world_.irecv(source, mpi_tag(tag), items, count); });
      wait_until([&] { return request.test().has_value(); });
    };
    Header header{};
    receive_into(header.data(), kHeaderWords);
    std::string message(header[0], '\0');
    for (std::size_t at = 0; at < message.size(); at += kChunkBytes)
      receive_into(message.data() + at, chunk_at(at, message));
    if (header[1] != hash_text(message) || header[2] != tag)
      fail(Fault::input, "a message from rank {} arrived damaged", from);
    return message;
  }

  void flush() override {
    wait_until([&] { return mpi::test_all(requests_.begin(), requests_.end()); });
    requests_.clear();
    outgoing_.clear();
  }

  std::vector<std::string> all_gather(const std::string& message) override {
    // This is also a barrier, and Boost.MPI has none that can be polled.
    std::uint64_t bytes = message.size();
    MPI_Request arrived = MPI_REQUEST_NULL;
    locked([&] { MPI_Iallreduce(MPI_IN_PLACE, &bytes, 1, MPI_UINT64_T, MPI_SUM, world_, &arrived); });
    wait_until([&] {
      int all = 0;
      MPI_Test(&arrived, &all, MPI_STATUS_IGNORE);
      return all != 0;
    });
    if (bytes > kMostGathered) {
      throw AgreedError(Fault::usage, fmt::format("the ranks would exchange {} about their inputs, and MPI allows 2 "
                                                  "GB. Sketch fewer files at a time, and merge the sketches",
                                                  format_bytes(static_cast<double>(bytes))));
    }
    const std::lock_guard lock(mutex_);
    std::vector<std::string> messages;
    mpi::all_gather(world_, message, messages);
    return messages;
  }

  [[noreturn]] void abort(int status, const std::string& message) override {
    const std::lock_guard lock(mutex_);
    if (rank_ != 0) {
      // Rank 0 ends us. If it does not, it is past listening, and we speak for ourselves.
      const std::string report = static_cast<char>(status) + message;
      mpi::request sent = world_.isend(0, mpi::environment::max_tag(), report.data(), static_cast<int>(report.size()));
      for (int wait = 0; wait < 300; ++wait) {
        sent.test();
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      }
    }
    end_job(status, message);
  }

 private:
  static constexpr int kHeaderWords = 3;  // length, checksum, tag
  using Header = std::array<std::uint64_t, kHeaderWords>;
  struct Outgoing {
    Header header{};
    std::string message;
  };

  static int mpi_tag(std::size_t tag) {
    return static_cast<int>(tag % static_cast<std::size_t>(mpi::environment::max_tag()));
  }
  static int chunk_at(std::size_t at, const std::string& message) {
    return static_cast<int>(std::min(kChunkBytes, message.size() - at));
  }

  template <class Call>
  std::invoke_result_t<Call> locked(const Call& call) {
    const std::lock_guard lock(mutex_);
    return call();
  }

  /// MPI's own waits spin, which takes the CPU from ranks that share it and are still scanning.
  template <class Ready>
  void wait_until(Ready ready) {
    for (int polls = 0; !locked(ready); polls = std::min(polls + 1, 1000)) {
      if (polls > 100) std::this_thread::sleep_for(std::chrono::microseconds(polls));
    }
  }

  [[noreturn]] static void end_job(int status, std::string_view message) {
    std::signal(SIGTERM, SIG_DFL);  // the launcher's signal needs no message of its own
    fmt::print(stderr, "{}", message);
    mpi::environment::abort(status);
    std::_Exit(status);
  }

  /// Rank 0's own threads may be busy for hours, and a failure elsewhere should end the job now.
  void listen_for_failures(const std::stop_token& stop) {
    std::condition_variable_any never;
    for (std::unique_lock lock(mutex_);
         !never.wait_for(lock, stop, std::chrono::milliseconds(50), [&] { return stop.stop_requested(); });) {
      if (const auto status = world_.iprobe(mpi::any_source, mpi::environment::max_tag())) {
        std::string report(static_cast<std::size_t>(status->count<char>().value_or(1)), '\0');
        world_.recv(status->source(), status->tag(), report.data(), static_cast<int>(report.size()));
        end_job(report.front(), report.substr(1));
      }
    }
  }

  mpi::environment environment_{mpi::threading::serialized};
  mpi::communicator world_;
  std::size_t rank_ = static_cast<std::size_t>(world_.rank());
  std::size_t size_ = static_cast<std::size_t>(world_.size());
  std::mutex mutex_;  ///< Around every call of MPI.
  std::list<Outgoing> outgoing_;
  std::vector<mpi::request> requests_;
  std::jthread listener_;
};

}  // namespace

std::unique_ptr<LaunchedTransport> start_mpi() { return std::make_unique<MpiTransport>(); }

}  // namespace statsreduce
