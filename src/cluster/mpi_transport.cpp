#include "cluster/mpi_transport.hpp"

#include <boost/mpi/collectives.hpp>
#include <boost/mpi/communicator.hpp>
#include <boost/mpi/environment.hpp>
#include <boost/mpi/nonblocking.hpp>
#include <boost/serialization/string.hpp>
#include <chrono>
#include <cstdlib>
#include <list>
#include <thread>

#include "base/fail.hpp"
#include "base/hash.hpp"

namespace statsreduce {
namespace {

namespace mpi = boost::mpi;

/// MPI counts in `int`, and a message over 2 GiB can arrive silently wrong.
constexpr std::size_t kChunkBytes = 64 << 20;

class MpiTransport final : public LaunchedTransport {
 public:
  [[nodiscard]] std::size_t rank() const override { return static_cast<std::size_t>(world_.rank()); }
  [[nodiscard]] std::size_t size() const override { return static_cast<std::size_t>(world_.size()); }

  void send(std::size_t to, std::size_t site, std::string message) override {
    Outgoing& outgoing = outgoing_.emplace_back();
    outgoing.header = {message.size(), hash_text(message), site};
    outgoing.message = std::move(message);
    const int target = static_cast<int>(to);
    requests_.push_back(world_.isend(target, tag(site), outgoing.header.data(), kHeaderWords));
    for (std::size_t at = 0; at < outgoing.message.size(); at += kChunkBytes) {
      requests_.push_back(
          world_.isend(target, tag(site), outgoing.message.data() + at, chunk_at(at, outgoing.message)));
    }
  }

  std::string receive(std::size_t from, std::size_t site) override {
    const int source = static_cast<int>(from);
    wait_until([&] { return world_.iprobe(source, tag(site)).has_value(); });
    Header header{};
    world_.recv(source, tag(site), header.data(), kHeaderWords);
    std::string message(header[0], '\0');
    for (std::size_t at = 0; at < message.size(); at += kChunkBytes) {
      world_.recv(source, tag(site), message.data() + at, chunk_at(at, message));
    }
    if (header[1] != hash_text(message) || header[2] != site)
      fail(Fault::input, "a message from rank {} arrived damaged", from);
    return message;
  }

  void flush() override {
    wait_until([&] { return mpi::test_all(requests_.begin(), requests_.end()); });
    requests_.clear();
    outgoing_.clear();
  }

  std::vector<std::string> all_gather(const std::string& message) override {
    // Boost.MPI has no barrier that can be polled.
    MPI_Request arrived = MPI_REQUEST_NULL;
    MPI_Ibarrier(world_, &arrived);
    wait_until([&] {
      int all = 0;
      MPI_Test(&arrived, &all, MPI_STATUS_IGNORE);
      return all != 0;
    });
    std::vector<std::string> messages;
    mpi::all_gather(world_, message, messages);
    return messages;
  }

  [[noreturn]] void abort(int status) override { world_.abort(status); }

 private:
  static constexpr int kHeaderWords = 3;  // length, checksum, site
  using Header = std::array<std::uint64_t, kHeaderWords>;
  struct Outgoing {
    Header header{};
    std::string message;
  };

  static int tag(std::size_t site) {
    return static_cast<int>(site % static_cast<std::size_t>(mpi::environment::max_tag()));
  }
  static int chunk_at(std::size_t at, const std::string& message) {
    return static_cast<int>(std::min(kChunkBytes, message.size() - at));
  }

  /// MPI's own waits spin, which takes the CPU from ranks that share it and are still scanning.
  template <class Ready>
  static void wait_until(Ready ready) {
    for (int polls = 0; !ready(); ++polls) {
      if (polls > 100) std::this_thread::sleep_for(std::chrono::microseconds(std::min(polls, 1000)));
    }
  }

  mpi::environment environment_{mpi::threading::funneled};
  mpi::communicator world_;
  std::list<Outgoing> outgoing_;
  std::vector<mpi::request> requests_;
};

}  // namespace

bool under_launcher() {
  // Not SLURM_PROCID: a batch script has that too.
  return std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr || std::getenv("PMIX_RANK") != nullptr ||
         std::getenv("PMI_RANK") != nullptr;
}

std::unique_ptr<LaunchedTransport> start_mpi() { return std::make_unique<MpiTransport>(); }

}  // namespace statsreduce
